import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loadBuilt } from "../../backends/built.js";
import { loadBackend, loadEngine } from "../../backends/index.js";
import { BACKEND_NAMES } from "../../backends/names.js";
import { compileFile } from "../../compiler/index.js";
import { sampleRequests } from "../../equivalence/generators/requests.js";
import { referenceEngine } from "../../ir/reference.js";
import { createRuntime } from "../../programs/runtime.js";
import { projectPath } from "../support/cli.js";

// Each folder is what `ahc build ahc.yaml --backend NAME` of a release wrote.
const folderOf = (name, release = "0.1.0") => projectPath(`test/stored/fixtures/${release}/backends/${name}`);
const builds = readdirSync(projectPath("test/stored/fixtures")).flatMap((release) =>
  BACKEND_NAMES.map((name) => [name, release]),
);

test.each(builds)("a %s folder that %s built decides as its policy says", async (name, release) => {
  const { policy, engine } = await loadBuilt(folderOf(name, release));
  // A session names a program only under a manifest with `programs`, which these releases' builds do not have.
  const requests = sampleRequests(policy, 300, 1).filter((request) => request?.sessionFacts?.program === undefined);
  const expected = requests.map(referenceEngine(policy).decide);
  expect(requests.map(engine.decide)).toEqual(expected);
  expect(new Set(expected.map(({ rule }) => rule))).toEqual(new Set([null, "large", "outsider", "nameless"]));
});

test.each(builds)("a %s folder that %s built serves sessions, sub-agents and programs", async (name, release) => {
  const { policy, engine } = await loadBuilt(folderOf(name, release));
  const runtime = createRuntime({ policy, engine });
  const session = await (await runtime.open({ prompt: "Pay Zoë", labels: { ticket: "7" } })).spawn();
  const pay = (amount) => ({ tool: "pay", args: { to: "ann@acme.test", name: "Zoë", amount } });
  const { approval } = await session.check(pay(60));
  await runtime.approvals.approve(approval);
  expect((await session.check(pay(60))).verdict).toBe("allow");
  const run = await session.run(`return tools.pay(${JSON.stringify(pay(5).args)})`, { tools: { pay: () => "paid" } });
  expect(run).toMatchObject({ status: "done", result: "paid" });
});

test("an edit to the policy.cedar of 0.1.0 still counts", async () => {
  const { policy } = await loadBuilt(folderOf("cedar"));
  const edited = readFileSync(`${folderOf("cedar")}/policy.cedar`, "utf8").replaceAll("> 100", "> 10");
  const { decide } = await loadEngine(policy, "cedar", { "policy.cedar": edited });
  const pay = (amount) => decide({ tool: "pay", args: { to: "ann@acme.test", name: "Zoë", amount } }).verdict;
  expect([pay(5), pay(6)]).toEqual(["allow", "ask"]);
});

test.each(["rego", "cedar"])("a %s build decides alike where its facts were named otherwise", async (name) => {
  const policy = compileFile(folderOf("ahc.yaml"));
  const built = await (await loadBackend(name)).build(policy);
  const facts = JSON.parse(built["derived.json"]).map((fact) => fact.name);
  expect(facts).toContain("args_to_domain");
  const renamed = (file) => [file, built[file].replaceAll("args_to_domain", "recipient")];
  const files = Object.fromEntries(["derived.json", `policy.${name}`].map(renamed));
  const { decide } = await loadEngine(policy, name, files);
  const requests = sampleRequests(policy, 300, 1);
  expect(requests.map(decide)).toEqual(requests.map(referenceEngine(policy).decide));
});
