import { expect, test } from "vitest";
import { toEpisode } from "../../toolchain/inputs/index.js";
import { readScenarios } from "../../toolchain/scenarios/index.js";
import { manifest } from "../runtime/support.js";
import { ahc, scratchFolder } from "../support/cli.js";
import { hasShared, parseLines, readLines, sharedPath } from "../support/shared.js";

const POLICY = manifest(`
actions:
  read: {action_class: read_only}
  send: {action_class: external_boundary, containment: arguments, params: {to: {type: email, required: true}}, output: neutral}
  pay: {action_class: reversible_internal, containment: none, params: {amount: {type: int, required: true}}, output: neutral}
rules:
  - {id: two-people, actions: [pay], verdict: ask, approvers: [finance, legal]}
  - {id: cap, actions: [pay], when: 'total("pay", "amount") > 10', verdict: deny}
`);
const send = { tool: "send", args: { to: "ann@example.com" } };
const pay = { tool: "pay", args: { amount: 6 } };
const TURNS = [{ tool: "read", output: "ann@example.com" }, send, { user: "Yes, write to ann@example.com." }, send];

function run(command, steps, ...options) {
  const cwd = scratchFolder({ "ahc.yaml": POLICY, "in.jsonl": JSON.stringify({ id: "e", steps }) });
  return ahc([command, "ahc.yaml", "in.jsonl", ...options], { cwd });
}
const verdicts = (steps, ...options) =>
  parseLines(run("simulate", steps, "--json", ...options).stdout)[0].decisions.map(({ verdict }) => verdict);

test("the user's turn is heard from then on, and gives no decision", () => {
  expect(verdicts(TURNS)).toEqual(["allow", "ask", "allow"]);
  expect(run("simulate", TURNS).stdout).toMatch(/\n2 +send +ask .*\n4 +send +allow\n/);
  expect(run("explain", TURNS, "--step", "4").stdout).toContain("send: allow");
  expect(run("explain", TURNS, "--step", "3").stderr).toContain("the user's turn");
  expect(run("simulate", [{ user: 7 }]).stderr).toContain('"user" must be text');
  expect(verdicts([{ tool: "read", user: "ann@example.com" }, send])).toEqual(["allow", "ask"]);
});

test("an approved ask is reported as an ask, and runs", () => {
  expect(verdicts([pay, pay])).toEqual(["ask", "ask"]);
  expect(verdicts([{ ...pay, approved: true }, pay])).toEqual(["ask", "deny"]);
  expect(verdicts([pay, pay], "--approve")).toEqual(["ask", "deny"]);
  expect(run("explain", [pay, pay], "--approve", "--step", "2").stdout).toContain("pay: deny");
  expect(JSON.parse(run("coverage", [pay, pay], "--approve", "--json").stdout).summary.rules.covered).toBe(2);
});

test("explain names the rule that remembers an approval", () => {
  const policy = POLICY.replace("legal]}", "legal], remember: true}");
  const small = { tool: "pay", args: { amount: 1 }, approved: true };
  const cwd = scratchFolder({ "ahc.yaml": policy, "in.jsonl": JSON.stringify({ steps: [small, small] }) });
  expect(ahc(["explain", "ahc.yaml", "in.jsonl", "--step", "2"], { cwd }).stdout).toContain(
    '"two-people" does not ask',
  );
});

test("simulate ends with counts by rule", () => {
  expect(run("simulate", [pay, pay, pay], "--approve").stdout).toMatch(
    /\ncap +2 +deny +RULE_MATCHED\ntwo-people +1 +ask +RULE_MATCHED\n0 of 3 steps allowed.\n$/,
  );
});

test("a scenario has the user's turns too", () => {
  const play = (steps) => {
    const cwd = scratchFolder({ "ahc.yaml": POLICY, "s.yaml": JSON.stringify({ scenarios: [{ steps }] }) });
    const { stdout, stderr } = ahc(["test", "ahc.yaml", "s.yaml"], { cwd });
    return stdout + stderr;
  };
  expect(play([TURNS[0], { ...send, expect: "ask" }, TURNS[2], { ...send, expect: "allow" }])).toContain("1 passed");
  expect(play([TURNS[0], TURNS[2], { ...send, expect: "ask" }])).toContain("step 3 (send)");
  expect(play([{ ...send, user: "Go.", expect: "allow" }])).toContain('"tool" does nothing beside "user"');
});

test.skipIf(!hasShared)("tau-bench's recorded runs play as they are", () => {
  const file = sharedPath("tau-bench/airline.jsonl");
  const cwd = scratchFolder({ "ahc.yaml": POLICY });
  const { stdout, status } = ahc(["simulate", "ahc.yaml", file, "--json", "--approve"], { cwd });
  expect(parseLines(stdout).map(({ decisions }) => decisions.length)).toEqual(
    readLines(file).map(({ steps }) => steps.filter(({ tool }) => tool).length),
  );
  expect(status).toBe(0);
});

test("a step's time is not guessed at", () => {
  const timeOf = (at) => toEpisode({ steps: [{ tool: "read", at }] }).steps[0].at;
  const noon = Date.UTC(2027, 1, 3, 12);
  expect([noon / 1000, "2027-02-03T13:00:00+01:00", "2027-02-03 12:00Z"].map(timeOf)).toEqual([noon, noon, noon]);
  for (const at of [noon, "03/02/2027", "5"]) expect(() => timeOf(at)).toThrow("or seconds since 1970, but is");
  const { errors } = readScenarios(`scenarios: [{tool: read, at: ${noon}, expect: allow}]`, "s.yaml");
  expect(errors).toMatchObject([{ message: expect.stringContaining("seconds since 1970") }]);
});
