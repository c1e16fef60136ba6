import { expect, test } from "vitest";
import { memoryStore } from "../../runtime/index.js";
import { inventory } from "../../toolchain/inventory/index.js";
import { openManifest } from "../../toolchain/manifest.js";
import { manifest, runtimeFor, step } from "../runtime/support.js";

const action = (name) => `  ${name}: {action_class: read_only, output: neutral}`;
const POLICY = manifest(`
observability: {record: calls}
actions:
${["read", "silent", "unused", "send_mail", "easy", "bad", "slow", "mixed", "hosted"].map(action).join("\n")}
rules:
  - {id: easy, actions: [easy], verdict: ask}
  - {id: bad, actions: [bad], verdict: ask}
  - {id: mixed, actions: [mixed], verdict: ask}
  - {id: hosted, actions: [hosted], verdict: ask}
  - {id: slow, actions: [slow], verdict: ask, approvers: [legal, finance], expires: 2030-01-20}
  - {id: later, actions: [unused], verdict: deny, expires: 2031-01-01}
`);

function setUp() {
  const store = memoryStore();
  const runtime = runtimeFor(POLICY, { store });
  const take = (options) =>
    inventory(openManifest("m.yaml", POLICY), { store, clock: () => runtime.advance(0) }, options);
  return { runtime, take };
}
const names = ({ findings }) => findings.map(({ kind, subject }) => `${kind} ${subject}`);

test("finds each kind, and nothing that works", async () => {
  const { runtime, take } = setUp();
  await runtime.approvals.enroll("Ann", ["finance"]);
  for (let round = 0; round < 4; round++) {
    const session = await runtime.open();
    const answers = { easy: "approve", bad: "reject", mixed: round === 0 ? "reject" : "approve" };
    for (const [tool, answer] of Object.entries(answers)) {
      await runtime.approvals[answer]((await step(session, tool)).approval);
      await step(session, tool);
    }
    await session.record((await session.check({ tool: "hosted" }, { hostAsks: true })).id);
    for (const tool of ["read", "slow", "sendmail"]) await step(session, tool);
    await session.check({ tool: "silent" });
  }
  expect(names(await take())).not.toContain("lapsed-approvals slow");
  runtime.advance(7200);
  const found = await take();
  expect(names(found)).toEqual([
    "expiry slow",
    "empty-role legal",
    "lapsed-approvals slow",
    "unreported-calls silent",
    "rejected bad",
    "always-approved easy",
    "always-approved hosted",
    "unknown-tool sendmail",
    "never-called unused",
    "never-called send_mail",
  ]);
  expect(found.findings.at(-1).cause).toContain('"sendmail"');
  expect(names(await take({ since: runtime.advance(0) }))).toEqual(["expiry slow", "empty-role legal"]);
});

test("says so when there is too little traffic", async () => {
  const { runtime, take } = setUp();
  await (await runtime.open()).check({ tool: "read" });
  const found = await take();
  expect(found).toMatchObject({ calls: 1, enoughTraffic: false, notes: [expect.stringContaining("Too little")] });
  expect(names(found)).toEqual(["expiry slow", "empty-role legal", "empty-role finance"]);
});
