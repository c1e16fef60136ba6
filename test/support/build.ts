import { execFileSync } from "node:child_process";

/** Tests of the command line run the built program, as users do. */
export default function build() {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
}
