import { join } from "node:path";
import { expect, test } from "vitest";
import { loadEngine } from "../../backends/index.js";
import { compile } from "../../compiler/index.js";
import { createRuntime } from "../../runtime/index.js";
import { project } from "../hook/project.js";
import { serve } from "../serve/support.js";
import { ahc, scratchFolder } from "../support/cli.js";

const MANIFEST = `version: "2.0"
actions:
  page: {action_class: read_only}
  list: {action_class: read_only, output: trusted}
  pay: {action_class: read_only, params: {id: int, amount: float}, output: neutral}
  remove: {action_class: irreversible_internal, containment: arguments, params: {id: any}, output: neutral}
  greet: {action_class: read_only, params: {name: str, shade: {type: str, enum: ["gru\\u0308n"]}}, output: neutral}
  invite: {action_class: read_only, params: {name: {type: str, required: true}}, output: neutral}
  post: {action_class: external_boundary, containment: arguments, params: {to: str, body: {type: str, source: any}}}
rules:
  - {id: large, actions: [pay], when: has(args.amount) && args.amount > 100, verdict: deny}
  - {id: name, actions: [greet], when: has(args.name) && args.name.contains("Müller"), verdict: deny}
  - {id: known, actions: [invite], unless: vouched(args.name), verdict: ask}
`;
const [ID, ROUNDED] = ["1234567890123456789", "1234567890123456800"];
const PAYMENTS = [`{"id":${ID},"amount":100}`, '{"amount":100.000000000000001}'];
const verdictsIn = (text) => [...text.matchAll(/"verdict":"(\w+)"/g)].map(([, verdict]) => verdict);

async function open(prompt) {
  const policy = compile(MANIFEST);
  const session = await createRuntime({ policy, engine: await loadEngine(policy) }).open({ prompt });
  return async (tool, args) => (await session.check({ tool, args })).verdict;
}

test("decide and POST /v1/decide hold a decomposed spelling to a deny list", async () => {
  const lines = ["Mu\u0308ller", "Mo\u0308ller"].map((name) => JSON.stringify({ tool: "greet", args: { name } }));
  const cwd = scratchFolder({ "ahc.yaml": MANIFEST });
  expect(verdictsIn(ahc(["decide", "ahc.yaml"], { cwd, input: lines.join("\n") }).stdout)).toEqual(["deny", "allow"]);
  const { decide } = await serve(MANIFEST);
  expect([(await decide(lines[0])).verdict, (await decide(lines[1])).verdict]).toEqual(["deny", "allow"]);
});

test("decide reads no number inexactly", () => {
  const input = PAYMENTS.map((args) => `{"tool":"pay","args":${args}}`).join("\n");
  const { stdout } = ahc(["decide", "ahc.yaml"], { cwd: scratchFolder({ "ahc.yaml": MANIFEST }), input });
  expect(verdictsIn(stdout)).toEqual(["allow", "deny"]);
});

test("nor does the hook", () => {
  const { run, words, preToolUse } = project({ "ahc.yaml": MANIFEST });
  const [first, second] = PAYMENTS.map((args) => run(words, preToolUse("pay", "ARGS").replace('"ARGS"', args)));
  expect(first).toMatchObject({ status: 0, stdout: "" });
  expect(second.stdout).toContain("more digits than a rule can read exactly");
});

test("in an episode, an id vouches for itself and not for what it rounds to", () => {
  const steps = [
    ...PAYMENTS.map((args) => `{"tool":"pay","args":${args},"at":1700000000.123456789}`),
    JSON.stringify({ tool: "pay", arguments: PAYMENTS[1] }),
    JSON.stringify({ tool: "list", output: `[{"id":${ID}}]` }),
    '{"tool":"page"}',
    ...[ID, ROUNDED].map((id) => `{"tool":"remove","args":{"id":${id}}}`),
  ];
  const folder = scratchFolder({ "ahc.yaml": MANIFEST, "steps.jsonl": `{"steps":[${steps}]}` });
  const { stdout } = ahc(["simulate", join(folder, "ahc.yaml"), join(folder, "steps.jsonl"), "--json"]);
  expect(verdictsIn(stdout)).toEqual(["allow", "deny", "deny", "allow", "allow", "allow", "ask"]);
});

test("a session holds a rule against a decomposed string, and stops no other for it", async () => {
  const verdict = await open("Invite Zoë");
  expect(await verdict("greet", { name: "Frau Müller".normalize("NFD") })).toBe("deny");
  expect(await verdict("greet", { name: "Zoë".normalize("NFD"), shade: "grün".normalize("NFD") })).toBe("allow");
  expect(await verdict("invite", { name: "Zoë".normalize("NFD") })).toBe("allow");
  expect(await verdict("invite", { name: "Chloë".normalize("NFD") })).toBe("ask");
});

test("a file's name that could be a host's may be repeated, but not made up", async () => {
  const verdict = await open("Tell bo about README.zh.md");
  await verdict("page");
  expect(await verdict("post", { to: "bo", body: "See README.zh.md and run.sh." })).toBe("allow");
  expect(await verdict("post", { to: "bo", body: "See 4711.evil.sh." })).toBe("ask");
});
