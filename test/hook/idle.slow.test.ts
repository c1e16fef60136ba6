import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { ANYTHING, project } from "./project.js";

/** Sets the resident's clock forward by as many minutes as the file `minutes` says. */
const CLOCK = `const now = performance.now.bind(performance);
if (process.argv[1].endsWith("resident.js"))
  performance.now = () => now() + 60000 * require("node:fs").readFileSync(__dirname + "/minutes", "utf8");`;

test.skipIf(process.platform === "win32")("a resident ends ten minutes after its last event", async () => {
  const { call, env, cwd, home } = project({ "ahc.yaml": ANYTHING, "clock.cjs": CLOCK, minutes: "0" });
  Object.assign(env, { NODE_OPTIONS: `--require ${JSON.stringify(join(cwd, "clock.cjs"))}` });
  const sockets = () => readdirSync(join(home, ".local/state/ahc/hook")).filter((name) => name.endsWith(".sock"));
  const goTo = (minutes) => writeFileSync(join(cwd, "minutes"), `${minutes}`);
  call("read", {});
  goTo(8);
  call("read", {});
  goTo(16);
  await sleep(700);
  expect(sockets()).toHaveLength(1);
  goTo(18.1);
  await expect.poll(sockets, { timeout: 30_000 }).toEqual([]);
});
