import { describe, expect, test } from "vitest";
import { MAX_OPEN_APPROVALS } from "../../runtime/approvals/record.js";
import { load, openStore, redisServer, runtimeFor, STORES, step, verdict } from "./support.js";

const redis = redisServer();

const RELEASES = `
actions:
  read_page: {action_class: read_only}
  pay: {action_class: irreversible_internal, params: {amount: {type: int, required: true}}, output: neutral}
rules:
  - {id: any, actions: [pay], when: args.amount < 100, verdict: ask, message: Small.}
  - {id: odd, actions: [pay], when: args.amount == 13, verdict: ask, message: Odd.}
  - {id: large, actions: [pay], when: args.amount >= 100, verdict: ask, approvers: [lead, security]}
  - {id: huge, actions: [pay], when: args.amount >= 1000, verdict: ask, approvers: [finance]}
  - {id: twice, actions: [pay], when: 'count("pay") >= 2', verdict: deny}
`;

describe.each(STORES)("on %s", (kind) => {
  async function start() {
    const runtime = runtimeFor(RELEASES, { store: await openStore(kind, redis) });
    const session = await runtime.open({ user: "Caller" });
    return { runtime, session, desk: runtime.approvals, pay: (amount) => step(session, "pay", { amount }) };
  }

  test("an approval is for the exact call in its session, and works once", async () => {
    const { runtime, desk, pay } = await start();
    const { approval } = await pay(5);
    expect((await pay(5)).approval).toBe(approval);
    expect(await desk.list()).toMatchObject([{ id: approval, status: "pending", args: { amount: 5 }, rule: "any" }]);
    await desk.approve(approval);
    expect([(await pay(6)).verdict, await verdict(await runtime.open(), "pay", { amount: 5 })]).toEqual(["ask", "ask"]);
    const racing = await Promise.all([pay(5), pay(5), pay(5)]);
    expect(racing.map(({ verdict }) => verdict).sort()).toEqual(["allow", "ask", "ask"]);
    await expect(desk.approve(approval)).rejects.toThrow("no open approval");
  });

  test("an approval expires, and does not outlast its policy", async () => {
    const { runtime, desk, pay } = await start();
    await desk.approve((await pay(5)).approval);
    const unanswered = (await pay(6)).approval;
    runtime.advance(3600);
    await expect(desk.approve(unanswered)).rejects.toThrow("expired");
    expect(await desk.list()).toEqual([]);
    await desk.approve((await pay(5)).approval);
    await runtime.reload(() => load(RELEASES.replace(">= 2", ">= 3")));
    expect((await pay(5)).verdict).toBe("ask");
  });

  test("a deny still denies after approval, and a rejection denies", async () => {
    const { session, desk, pay } = await start();
    await desk.reject((await pay(6)).approval);
    expect(await pay(6)).toMatchObject({ verdict: "deny", rule: "any" });
    await desk.approve((await pay(5)).approval);
    await step(session, "read_page");
    expect((await pay(5)).reason).toBe("TAINT_CONTAINMENT_VIOLATION");
  });

  test("each role needs another person, with a credential, who is not the caller", async () => {
    const { desk, pay } = await start();
    const both = await desk.enroll("both", ["lead", "security"]);
    const { approval } = await pay(100);
    const refused = (credential, why) => expect(desk.approve(approval, credential)).rejects.toThrow(why);
    await refused(undefined, "needs the credential");
    await refused("both", "not that of an enrolled");
    await refused(await desk.enroll("outsider", ["finance"]), "needs the credential");
    await refused(await desk.enroll(" caller", ["lead"]), "made this call");
    await expect(desk.reject(approval)).rejects.toThrow("needs the credential");
    expect((await desk.approve(approval, both)).status).toBe("pending");
    await refused(both, "different person");
    await refused(await desk.enroll("BOTH", ["security"]), "different person");
    const revoked = await desk.enroll("gone", ["lead"]);
    await desk.revoke("gone");
    await refused(revoked, "not that of an enrolled");
    expect((await pay(100)).verdict).toBe("ask");
    await desk.approve(approval, await desk.enroll("lead", ["lead"]));
    expect((await pay(100)).verdict).toBe("allow");
  });

  test("revoking a person takes back what they agreed to", async () => {
    const { desk, pay } = await start();
    const { approval } = await pay(100);
    await desk.approve(approval, await desk.enroll("a", ["lead"]));
    await desk.approve(approval, await desk.enroll("b", ["security"]));
    await desk.revoke("A");
    expect(await pay(100)).toMatchObject({ verdict: "ask", approval });
    await desk.approve(approval, await desk.enroll("c", ["lead"]));
    expect((await pay(100)).verdict).toBe("allow");
  });

  test("two people of one role are not enough, and another rule's approvers are still needed", async () => {
    const { desk, pay } = await start();
    const { approval } = await pay(1000);
    await desk.approve(approval, await desk.enroll("a", ["lead"]));
    await expect(desk.approve(approval, await desk.enroll("b", ["lead"]))).rejects.toThrow("still needs");
    await desk.approve(approval, await desk.enroll("c", ["security"]));
    const next = await pay(1000);
    expect(next).toMatchObject({ verdict: "ask", rule: "huge", approvers: ["finance"] });
    await desk.approve(next.approval, await desk.enroll("d", ["finance"]));
    expect((await pay(1000)).verdict).toBe("allow");
  });

  test("what the host asks itself is charged at once, with every reason, but never stands in for approvers", async () => {
    const { session, desk } = await start();
    const ask = (id, amount) => session.check({ id, tool: "pay", args: { amount } }, { hostAsks: true });
    expect((await ask("big", 100)).approval).toEqual(expect.any(String));
    const asked = await ask("a", 13);
    expect(asked).toMatchObject({ verdict: "ask", message: expect.stringMatching(/Small.*Odd/) });
    expect(asked.approval).toBeUndefined();
    expect([(await ask("a", 13)).verdict, (await ask("b", 5)).verdict, (await ask("c", 5)).rule]).toEqual([
      "ask",
      "ask",
      "twice",
    ]);
    expect(await desk.list()).toHaveLength(1);
  });
});

test("a session's approvals are bounded, and go with it", async () => {
  const runtime = runtimeFor(RELEASES);
  const session = await runtime.open();
  for (let amount = 0; amount < 200; amount++) await step(session, "pay", { amount });
  expect(await runtime.approvals.list()).toHaveLength(MAX_OPEN_APPROVALS);
  await session.end();
  expect(await runtime.approvals.list()).toEqual([]);
});
