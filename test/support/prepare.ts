import { execFileSync } from "node:child_process";
import { findProgram } from "../../backends/programs.js";
import { findOpa } from "../../backends/rego/opa.js";
import { REDIS } from "../../bench/redis-server.js";
import { ABSENT } from "./absent.js";
import { isCi } from "./programs.js";

const PROGRAMS = { OPA_BIN: findOpa, [REDIS.variable]: () => findProgram(REDIS) };

export default async function prepare() {
  // Tests of the command line run the built program, as users do.
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });

  for (const [variable, find] of Object.entries(PROGRAMS)) {
    await find().catch((error) => {
      if (isCi) throw error;
      console.warn(`${error.message}\nThe tests that need it are skipped.\n`);
      process.env[variable] = ABSENT;
    });
  }
}
