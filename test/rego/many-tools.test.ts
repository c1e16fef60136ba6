import { expect, test } from "vitest";
import { workloadManifest, workloadTools } from "../../bench/workload.js";
import { workloadRequests } from "../../bench/workload-requests.js";
import { compile } from "../../compiler/index.js";
import { expectAgreement } from "./support.js";

test("many tools decide as the reference", async () => {
  const tools = workloadTools(70);
  const policy = compile(workloadManifest(tools));
  const reasons = new Set((await expectAgreement(policy, workloadRequests(tools, 400))).map(({ reason }) => reason));
  for (const reason of ["MISSING_REQUIRED_PARAM", "TYPE_MISMATCH", "UNKNOWN_PARAM"])
    expect(reasons).toContain(`SCHEMA_${reason}`);
});

test("guards on params keep their place among constraints, whatever the params are named", async () => {
  const params = {
    $2: { type: "str", required: true },
    name1: { type: "int", required: true, max: 5 },
    'a "$1"\n': { type: "bool", required: true },
    $1: "float",
  };
  const actions = Array.from({ length: 2 }, (_, index) => [`t${index}`, { action_class: "read_only", params }]);
  const policy = compile(
    JSON.stringify({ version: "2.0", manifest: { name: "x" }, actions: Object.fromEntries(actions) }),
  );
  const good = { $2: "x", name1: 1, 'a "$1"\n': true };
  const changes = [...Object.keys(params), "other"].flatMap((name) =>
    [null, 9, "x"].map((value) => ({ [name]: value })),
  );
  const calls = changes.flatMap((one) => changes.map((two) => ({ tool: "t1", args: { ...good, ...one, ...two } })));
  expect(new Set((await expectAgreement(policy, calls)).map(({ message }) => message)).size).toBe(10);
});
