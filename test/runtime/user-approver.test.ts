import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addApprover } from "../../runtime/approvals/approvers.js";
import { memoryStore } from "../../runtime/index.js";
import { project } from "../hook/project.js";
import { manifest, runtimeFor } from "./support.js";

const POLICY = `
actions:
  own: {action_class: read_only, output: neutral}
  both: {action_class: read_only, output: neutral}
rules:
  - {id: own, actions: [own], verdict: ask, approvers: [user]}
  - {id: both, actions: [both], verdict: ask, approvers: [user, finance]}
`;

test("only the user answers for the user", async () => {
  const runtime = runtimeFor(POLICY);
  const { approvals } = runtime;
  const session = await runtime.open({ user: "user" });
  const { approval } = await session.check({ tool: "own" });
  await expect(approvals.enroll("ana", ["user"])).rejects.toThrow("nobody is enrolled");
  const ana = await approvals.enroll("ana", ["finance"]);
  for (const verb of ["approve", "reject"])
    await expect(approvals[verb](approval, ana)).rejects.toThrow("Only the user");
  await approvals.approve(approval);
  expect((await session.check({ tool: "own" })).verdict).toBe("allow");
  await approvals.reject((await session.check({ tool: "own" })).approval);
  expect((await session.check({ tool: "own" }, { hostAsks: true })).verdict).toBe("deny");
});

test("beside a role, each is needed, and a host asks the user last", async () => {
  const runtime = runtimeFor(POLICY);
  const { approvals } = runtime;
  const session = await runtime.open();
  const check = () => session.check({ tool: "both" }, { hostAsks: true });
  const ana = await approvals.enroll("ana", ["finance"]);
  expect((await approvals.approve((await check()).approval, ana)).status).toBe("pending");
  const forHost = await check();
  expect([forHost.verdict, forHost.approval]).toEqual(["ask", undefined]);

  const { approval } = await check();
  expect((await approvals.approve(approval)).status).toBe("pending");
  await expect(approvals.approve(approval)).rejects.toThrow("already");
  expect((await check()).approval).toBe(approval);
  await approvals.approve(approval, ana);
  expect((await check()).verdict).toBe("allow");
});

test("a store in which somebody has the role is refused, until they have another", async () => {
  const store = memoryStore();
  await store.transact((transaction) => addApprover(transaction, { name: "ana", roles: ["user"] }, "credential"));
  const runtime = runtimeFor(POLICY, { store });
  await expect(runtime.open()).rejects.toThrow(/"ana".*ahc approvals enroll/);
  await expect(runtime.approvals.list()).rejects.toThrow('"ana"');
  await runtime.approvals.enroll("ana", ["staff"]);
  expect((await (await runtime.open()).check({ tool: "own" })).verdict).toBe("ask");
});

test("the hook puts it to the person at the keyboard, and learns of a Yes from the result", () => {
  const { call, send } = project({ "ahc.yaml": manifest(POLICY.replace("[user]}", "[user], remember: true}")) });
  expect([call("own", {}).verdict, call("both", {}).verdict]).toEqual(["ask", "deny"]);
  send("PostToolUse", { tool_name: "own", tool_input: {}, tool_use_id: "call-1", tool_response: "done" });
  expect(call("own", {}).verdict).toBe("allow");
});

test("the hook shows the model an approver's note, on a No and on a Yes", () => {
  const { call, ahc, state } = project({ "ahc.yaml": manifest(POLICY.replace("[user]}", "[lead]}")) });
  const file = join(state, "ana.credential");
  writeFileSync(file, ahc("approvals", "enroll", "ana", "--role", "lead", "--state", state).stdout);
  const answered = (verb) => {
    const [, id] = /approvals approve (\w+)/.exec(call("own", {}).reason);
    ahc("approvals", verb, id, "--note", "Ask Bo.", "--credential-file", file, "--state", state);
    return call("own", {});
  };
  const note = expect.stringContaining("Ask Bo.");
  expect(answered("approve")).toMatchObject({ verdict: "allow", output: { additionalContext: note } });
  expect(answered("reject")).toMatchObject({ verdict: "deny", reason: note });
});
