import { describe, expect, test } from "vitest";
import { load, openStore, redisServer, runtimeFor, STORES, step, verdict } from "./support.js";

const POLICY = `
actions:
  read: {action_class: read_only}
  mail: {action_class: read_only, containment: none, params: {to: {type: list, items: email, required: true}, text: str}, output: neutral}
  wipe: {action_class: read_only, params: {id: int!}, output: neutral}
  grant: {action_class: read_only, params: {to: {type: list, items: str, required: true}}, output: neutral}
  push: {action_class: read_only, params: {remote: str!, force: bool}, output: neutral}
  set_remote: {action_class: read_only, output: neutral}
counters:
  remoteChanges: {actions: [set_remote]}
rules:
  - {id: mail, actions: [mail], verdict: ask, remember: args.to}
  - {id: wipe, actions: [wipe], verdict: ask, remember: true, approvers: [user, lead]}
  - {id: grant, actions: [grant], when: size(args.to) < 2, verdict: ask, remember: "args.to[0]"}
  - {id: push, actions: [push], verdict: ask, approvers: [user], remember: [args.remote, counters.remoteChanges]}
  - {id: forced, actions: [push], when: has(args.force), verdict: ask}
`;
const mail = (session, to, text = "") => step(session, "mail", { to: [to], text });
const redis = redisServer();

async function open(options = {}) {
  const runtime = runtimeFor(POLICY, options);
  const approve = async (asked, credential?) => runtime.approvals.approve((await asked).approval, credential);
  return { runtime, approve, session: await runtime.open() };
}

describe.each(STORES)("on %s", (kind) => {
  test("a Yes holds for that value, in that session", async () => {
    const { runtime, approve, session } = await open({ store: await openStore(kind, redis) });
    await approve(mail(session, "ann@example.com"));
    expect((await mail(session, "ann@EXAMPLE.com", "other")).verdict).toBe("allow");
    expect((await mail(session, "bob@example.com")).verdict).toBe("ask");
    expect((await mail(await runtime.open(), "ann@example.com")).verdict).toBe("ask");
  });

  test("where the host asks, a result that is no error shows the Yes", async () => {
    const { session } = await open({ store: await openStore(kind, redis) });
    const push = (args = {}) =>
      session.check({ tool: "push", args: { remote: "origin", ...args } }, { hostAsks: true });
    await push();
    await session.record((await push()).id, { output: "The user declined.", error: true });
    const third = await push();
    expect(third.verdict).toBe("ask");
    await session.record(third.id, { output: "done" });
    expect([(await push()).verdict, (await push({ force: true })).rule]).toEqual(["allow", "forced"]);
    await step(session, "set_remote");
    expect((await push()).verdict).toBe("ask");
  });

  test("a calendar window starts again at local midnight, on a day of 25 hours too", async () => {
    let now = Date.parse("2030-10-26T22:00:00Z");
    const store = await openStore(kind, redis);
    const runtime = runtimeFor(daily("day", "Europe/Berlin"), { store, clock: () => now });
    const pay = async () => verdict(await runtime.open(), "pay");
    const cells = async () => (await store.entries("shared")).filter(([key]) => key.startsWith("c:")).length;
    expect(await pay()).toBe("allow");
    now = Date.parse("2030-10-27T22:59:59Z");
    await runtime.pruneCounters();
    expect(await pay()).toBe("deny");
    now += 1000;
    await runtime.pruneCounters();
    expect([await cells(), await pay(), await pay()]).toEqual([0, "allow", "deny"]);
  });
});

const daily = (every, zone) => `
actions: {pay: {action_class: read_only, output: neutral}}
counters: {paid: {window: {every: ${every}, zone: ${zone}}, scope: shared}}
rules: [{id: once, when: counters.paid >= 1, verdict: deny}]
`;

test.each([
  ["day", "America/New_York", "2030-03-10T05:00:00Z", "2030-03-11T04:00:00Z"],
  ["day", "America/Santiago", "2024-09-07T12:00:00Z", "2024-09-08T04:00:00Z"],
  ["week", "Asia/Kolkata", "2030-01-06T18:30:00Z", "2030-01-13T18:30:00Z"],
  ["week", "UTC", "2030-01-06T23:00:00Z", "2030-01-07T00:00:00Z"],
  ["month", "Pacific/Auckland", "2028-01-31T11:00:00Z", "2028-02-29T11:00:00Z"],
  ["month", "UTC", "2030-12-31T01:00:00Z", "2031-01-01T00:00:00Z"],
])("every %s in %s, what counts at %s lasts until %s", async (every, zone, first, next) => {
  let now = 0;
  const session = await runtimeFor(daily(every, zone), { clock: () => now }).open();
  const verdicts = [];
  for (now of [Date.parse(first), Date.parse(next) - 1, Date.parse(next), Date.parse(first)])
    verdicts.push(await verdict(session, "pay"));
  expect(verdicts).toEqual(["allow", "deny", "allow", "deny"]);
});

test("a Yes from before taint does not hold under taint, and one given then does", async () => {
  const { approve, session } = await open();
  await approve(mail(session, "ann@example.com"));
  await step(session, "read");
  await approve(mail(session, "ann@example.com", "second"));
  expect((await mail(session, "ann@example.com", "third")).verdict).toBe("allow");
});

test("a change of policy forgets it for good", async () => {
  const { runtime, approve, session } = await open();
  await approve(mail(session, "ann@example.com"));
  for (const policy of [POLICY.replace("id: forced", "id: other"), POLICY]) {
    await runtime.reload(() => load(policy));
    expect((await mail(session, "ann@example.com", "again")).verdict).toBe("ask");
  }
});

test("true is the whole call, every role must have agreed, and revoking forgets", async () => {
  const { runtime, approve, session } = await open();
  const wipe = (id) => step(session, "wipe", { id });
  await approve(wipe(1));
  await approve(wipe(1), await runtime.approvals.enroll("ana", ["lead"]));
  const verdicts = [];
  for (const id of [1, 1, 2]) verdicts.push((await wipe(id)).verdict);
  await runtime.approvals.revoke("ana");
  expect([...verdicts, (await wipe(1)).verdict]).toEqual(["allow", "allow", "ask", "ask"]);
});

test("a value that is missing is not remembered", async () => {
  const { approve, session } = await open();
  const grant = () => step(session, "grant", { to: [] });
  await approve(grant());
  expect([(await grant()).verdict, (await grant()).verdict]).toEqual(["allow", "ask"]);
});

test("slips are named", () => {
  expect(() => load(POLICY.replace("ask, remember: args.to", "deny, remember: args.to"))).toThrow(
    "only a rule that asks",
  );
  expect(() => load(POLICY.replace("remember: args.to", "remember: args.too"))).toThrow("too");
  expect(() => load(daily("day", "Berlin"))).toThrow("not a time zone");
  expect(() => load(daily("year", "UTC"))).toThrow("month");
});
