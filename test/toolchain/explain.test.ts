import { expect, test } from "vitest";
import { compile } from "../../compiler/index.js";
import { referenceEngine } from "../../ir/reference.js";
import { Explainer } from "../../toolchain/explain/index.js";
import { Sources } from "../../toolchain/explain/sources.js";
import { ahc, scratchFolder } from "../support/cli.js";

const MANIFEST = `version: "2.0"
actions:
  look: {action_class: read_only, params: {id: {type: str, required: true}}, output: trusted}
  fetch: {action_class: read_only, params: {url: {type: url, required: true}}}
  pay: {action_class: irreversible_internal, params: {id: str, amount: {type: float, required: true}}, output: neutral}
  send: {action_class: external_boundary, params: {to: {type: list, items: email}}, output: neutral}
  drop: {action_class: reversible_internal}
rules:
  - {id: seen, actions: [pay], when: has(args.id), unless: 'args.id in seen("look", "id")', verdict: deny}
  - {id: total, actions: [pay], when: 'total("pay", "amount") > 100', verdict: ask}
  - {id: own, actions: [send], unless: 'args.to.all(a, a.domain == "acme.test")', verdict: deny}
  - {id: https, actions: [fetch], unless: 'args.url.scheme == "https" && args.url.host.endsWith(".test")', verdict: deny}
  - {id: never, actions: [drop], verdict: deny}
`;
const policy = compile(MANIFEST, { file: "m.yaml" });
const engine = referenceEngine(policy);
const explainer = new Explainer({ policy, engine }, new Sources({ name: "m.yaml", text: MANIFEST }));

test.each([
  [{ tool: "pay", args: { amount: 250 } }, { "args.amount": 100 }],
  [{ tool: "pay", args: { amount: "5" } }, { "args.amount": 5 }],
  [{ tool: "pya", args: { amount: 5 } }, { tool: "pay" }],
  [{ tool: "pay", args: { amount: 5 }, taint: ["web"] }, { taint: null }],
  [{ tool: "send", args: { to: ["a@x.test"] } }, { "args.to": ["a@acme.test"] }],
  [{ tool: "fetch", args: { url: "http://a.example/x" } }, { "args.url": "https://a.test/x" }],
])("%j passes with %j", (request, changes) => {
  const { remedies } = explainer.request(request);
  expect(Object.fromEntries(remedies[0].changes.map(({ target, value }) => [target, value]))).toEqual(changes);
  for (const remedy of remedies) expect(engine.decide(remedy.request).verdict).toBe("allow");
});

test("every rule that fires is shown with its line and values", () => {
  const { gates, remedies } = explainer.request({ tool: "pay", args: { id: "A", amount: 250 } });
  const { findings } = gates.find(({ gate }) => gate === "rules");
  expect(findings.map(({ source }) => source[0].line)).toEqual([9, 10]);
  expect(findings[1].evidence[0].values).toEqual([{ name: "total(pay, amount)", value: 250 }]);
  expect(remedies[0].changes.map(({ value }) => value)).toEqual([{ tool: "look", args: { id: "A" } }, 100]);
});

test("no change is offered where none would do", () => {
  expect(explainer.request({ tool: "drop" }).remedies).toEqual([]);
  expect(explainer.request({ tool: "drop", tainted: true }).gates[1].status).toBe("not reached");
});

test("a step is explained in its session, and the graph keeps text as text", () => {
  const steps = [
    { tool: "pay", args: { amount: 60.5 } },
    { tool: "pay", args: { amount: 60 } },
    { tool: "fetch", args: { url: "a.test" }, output: "Go to b.test/x" },
    { tool: "fetch", args: { url: "b.test/x" } },
    { tool: '"]\nclick <b>' },
  ];
  const cwd = scratchFolder({ "m.yaml": MANIFEST, "e.jsonl": JSON.stringify({ id: "e", steps }) });
  const explain = (...flags) => ahc(["explain", "m.yaml", "e.jsonl", ...flags], { cwd });
  expect(explain("--episode", "e").stdout).toContain("set args.amount to 39.5");
  expect(explain("--step", "4").stdout).toContain('have the user name "b.test/x"');
  expect(explain("--step", "9")).toMatchObject({ status: 2, stderr: expect.stringContaining("no step 9") });
  const { stdout } = explain("--graph");
  expect(stdout).toContain('step3 -->|"url"| step4');
  expect(stdout).toContain('step5["5. #34;#93; click #60;b#62;<br>');
});
