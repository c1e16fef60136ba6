import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ahc, scratchFolder } from "../support/cli.js";
import { SHOP } from "./support.js";

const TOOLS = `
import { appendFileSync } from "node:fs";
export async function refund({ id }) {
  console.log("noise");
  appendFileSync("ran", id);
  if (id === "X") process.kill(process.pid, "SIGKILL");
  return id;
}`;

function project(code) {
  const cwd = scratchFolder({ "ahc.yaml": SHOP, "tools.mjs": TOOLS, "p.js": code });
  const env = { ...process.env, XDG_STATE_HOME: join(cwd, "home"), AHC_STATE: join(cwd, "state") };
  const call = (...args) => ahc(args, { cwd, env });
  const run = (...args) => call("run", "ahc.yaml", "p.js", "--tools", "tools.mjs", "--json", ...args);
  return { call, run, ran: () => readFileSync(join(cwd, "ran"), "utf8") };
}

test("the same command goes on once the ask is approved", () => {
  const { call, run, ran } = project(
    `\ufeffawait tools.refund({ id: "A", amount: 1 });\r\nreturn tools.refund({ id: input.id, amount: 200 });`,
  );
  const waiting = run("--input", '{"id": "B"}');
  expect([waiting.status, JSON.parse(waiting.stdout).status]).toEqual([1, "waiting"]);
  call("approvals", "approve", JSON.parse(waiting.stdout).approval);
  const done = run("--input", '{"id": "B"}');
  expect(JSON.parse(done.stdout)).toEqual({
    status: "done",
    result: "B",
    calls: [expect.anything(), expect.anything()],
  });
  expect([done.status, ran()]).toEqual([0, "AB"]);
});

test("a call in which the process died is not run again", () => {
  const { run, ran } = project(`for (const id of "AXB") await tools.refund({ id, amount: 1 });`);
  expect(run("--id", "once").signal).toBe("SIGKILL");
  expect(JSON.parse(run("--id", "once").stdout).error.reason).toBe("OUTCOME_UNKNOWN");
  expect(ran()).toBe("AX");
});

test("a run that waited does not start anew after a crash", () => {
  const { call, run, ran } = project(
    `await tools.refund({ id: "A", amount: 1 }); await tools.refund({ id: "X", amount: 200 });`,
  );
  call("approvals", "approve", JSON.parse(run().stdout).approval);
  expect(run().signal).toBe("SIGKILL");
  expect([JSON.parse(run().stdout).error.reason, ran()]).toEqual(["OUTCOME_UNKNOWN", "AX"]);
});
