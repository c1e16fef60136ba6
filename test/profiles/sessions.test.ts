import { describe, expect, test } from "vitest";
import { referenceEngine } from "../../ir/reference.js";
import { SessionControl } from "../../runtime/index.js";
import { openStore, redisServer, runtimeFor, STORES, step } from "../runtime/support.js";
import { BILLING, DESK } from "./support.js";

const redis = redisServer();
const refund = async (session) => (await step(session, "refund", { amount: 1 })).reason;
const PASSED = "ALL_CHECKS_PASSED";

function logged(body) {
  const entries = [];
  const runtime = runtimeFor(body, { audit: { append: async (entry) => void entries.push(entry) } });
  return { runtime, events: (name) => entries.filter(({ event }) => event === name) };
}

test("a switch is logged once, and shows in the check, the status and the tools", async () => {
  const { runtime, events } = logged(DESK);
  const session = await runtime.open({ id: "s", ...BILLING });
  expect(await session.tools()).toEqual(["read_page", "get_order", "comment", "refund"]);
  expect((await step(session, "read_page")).profile).toBe("refunds");
  expect(await session.tools()).toEqual(["read_page", "get_order", "comment"]);
  expect((await session.status()).profile).toBe("triage");
  expect([await refund(session), await refund(session)]).toEqual(["NOT_IN_PROFILE", "NOT_IN_PROFILE"]);
  expect(events("profile")).toMatchObject([{ session: "s", from: "refunds", to: "triage" }]);
  expect(events("decision").map(({ profile }) => profile)).toEqual(["refunds", "triage", "triage"]);
});

test("linking reads counters, which carry across a switch", async () => {
  const runtime = runtimeFor(DESK.replace(`'"web" in taint'`, `'count("refund", "1h") >= 2'`));
  const session = await runtime.open(BILLING);
  expect([await refund(session), await refund(session)]).toEqual([PASSED, PASSED]);
  expect(await session.tools()).not.toContain("refund");
  expect(await refund(session)).toBe("NOT_IN_PROFILE");
  runtime.advance(3700);
  expect(await refund(session)).toBe(PASSED);
});

test("linking reads records, the user's words and sums", async () => {
  const runtime = runtimeFor(`${DESK.replace(/linking:.*/s, "")}
records: {order: {from: [get_order], fields: {paid: bool!}}}
linking:
  - {when: 'total("refund", "amount") > 2', profile: triage}
  - {when: 'has(records.order) && records.order.paid && said("refund")', profile: refunds}
  - {profile: triage}`);
  const session = await runtime.open({ prompt: "A refund, please" });
  expect(await refund(session)).toBe("NOT_IN_PROFILE");
  await step(session, "get_order", {}, { output: { paid: true } });
  expect(await session.tools()).toContain("refund");
  expect([await refund(session), await refund(session), await refund(session)]).toEqual([
    PASSED,
    PASSED,
    "NOT_IN_PROFILE",
  ]);
});

test("a sub-agent has no more than its parent's profile", async () => {
  const runtime = runtimeFor(DESK.replace(`'"web" in taint', profile: triage`, "depth > 0, profile: refunds"));
  const child = await (await runtime.open()).spawn();
  expect(await refund(child)).toBe("NOT_IN_PROFILE");
  expect(await child.tools()).not.toContain("refund");
});

test("tools() follows the level, through globs and predicates", async () => {
  const runtime = runtimeFor(`
capability_matrix: {trusted: [read_only, internal_write, external_boundary], untrusted: [read_only]}
defaults: {trust: trusted}
actions:
  look: {action_class: read_only, params: {path: str}, tools: ["mcp_*"]}
  put: {action_class: external_boundary, params: {text: str}}
predicates:
  file: [{action: put, match: {arg_present: text}}, {action: look, match: {arg_absent: text}}]
  other: [{action: put, match: {arg_present: text}}]
`);
  const tools = async (trust) => (await (await runtime.open({ trust })).tools()).sort();
  expect(await tools("trusted")).toEqual(expect.arrayContaining(["file", "mcp_*", "other"]));
  expect(await tools("untrusted")).toEqual(["file", "mcp_*"]);
});

describe.each(STORES)("on %s", (kind) => {
  test("a pin narrows a session and its sub-agents, with that profile's rules, and never widens", async () => {
    const store = await openStore(kind, redis);
    const [runtime, control] = [runtimeFor(DESK, { store }), new SessionControl({ store, clock: () => 0 })];
    const [session, other] = [await runtime.open({ id: "s", ...BILLING }), await runtime.open({ id: "o" })];
    const child = await session.spawn();
    const early = { id: "early", tool: "refund", args: { amount: 1 } };
    expect((await session.check(early)).verdict).toBe("allow");
    await control.pin("s", "triage");
    await control.pin("o", "refunds");
    for (const each of [session, child, other]) expect(await refund(each)).toBe("NOT_IN_PROFILE");
    expect((await session.check(early)).reason).toBe("NOT_IN_PROFILE");
    expect((await step(child, "comment", { text: "a long one" })).rule).toBe("short");
    expect(await child.tools()).not.toContain("refund");
    expect((await child.status()).pinned).toEqual(["triage"]);
    await expect(control.pin("s", "triag")).rejects.toThrow('no profile "triag". The nearest is "triage"');
    expect([await control.unpin(child.id), await control.unpin("s")]).toEqual([false, true]);
    expect(await refund(child)).toBe(PASSED);
  });

  test("a block holds for sub-agents, for later sessions, and for its time", async () => {
    const runtime = runtimeFor(DESK, { store: await openStore(kind, redis) });
    const session = await runtime.open({ id: "s", ...BILLING });
    const [child, sibling] = [await session.spawn({ id: "c" }), await session.spawn()];
    const early = { id: "early", tool: "refund", args: { amount: 1 } };
    await child.check(early);
    await runtime.sessions.block("c", "refund");
    const reasons = async (...sessions) => Promise.all(sessions.map(refund));
    expect(await reasons(session, sibling)).toEqual([PASSED, PASSED]);
    expect(await reasons(child, await child.spawn())).toEqual(["ACTION_BLOCKED", "ACTION_BLOCKED"]);
    expect((await child.check(early)).reason).toBe("ACTION_BLOCKED");

    await runtime.sessions.blockAll("@reversible_internal", { seconds: 60 });
    const later = await runtime.open(BILLING);
    expect(await later.tools()).toEqual(["read_page", "get_order"]);
    expect(await refund(later)).toBe("ACTION_BLOCKED");
    runtime.advance(60);
    expect(await reasons(later, child)).toEqual([PASSED, "ACTION_BLOCKED"]);
    expect([await runtime.sessions.unblockAll("refund"), await runtime.sessions.unblock("c", "refund")]).toEqual([
      false,
      true,
    ]);
    expect(await refund(child)).toBe(PASSED);
    await expect(runtime.sessions.blockAll("refnd")).rejects.toThrow(RangeError);
    await expect(runtime.sessions.block(undefined, "refund")).rejects.toThrow(TypeError);
  });
});

test("a pin to a profile that a new policy lacks leaves nothing", async () => {
  const first = runtimeFor(DESK);
  const session = await first.open({ id: "s" });
  await first.sessions.pin("s", "refunds");
  for (const body of [DESK.replaceAll("refunds", "money"), DESK.replace(/profiles:.*/s, "")]) {
    const { policy } = runtimeFor(body);
    await first.reload(() => ({ policy, engine: referenceEngine(policy) }));
    expect((await step(session, "get_order")).reason).toBe("NOT_IN_PROFILE");
    expect(await session.tools()).toEqual([]);
  }
});

const TRIPWIRE = `${DESK}
  - {id: big, actions: [refund], when: args.amount > 100, verdict: deny}
  - {id: huge, actions: [refund], unless: args.amount > 0 && args.amount < 1000, verdict: deny, stops_session: true}
`;

test.each([
  [{ amount: 5000 }, BILLING, "RULE_MATCHED", true],
  [{ amount: 5000 }, {}, "NOT_IN_PROFILE", true],
  [{ amount: 5000, more: 1 }, BILLING, "SCHEMA_UNKNOWN_PARAM", true],
  [{ amount: 500 }, BILLING, "RULE_MATCHED", false],
  [{ amount: "1" }, BILLING, "SCHEMA_TYPE_MISMATCH", false],
  [{}, BILLING, "SCHEMA_MISSING_REQUIRED_PARAM", false],
])("stops_session on %j, whatever is reported", async (args, options, reason, stops) => {
  const { runtime, events } = logged(TRIPWIRE);
  const session = await runtime.open({ id: "s", ...options });
  expect((await step(session, "refund", args)).reason).toBe(reason);
  expect((await step(session, "get_order")).reason).toBe(stops ? "SESSION_STOPPED" : PASSED);
  expect(events("stop")).toMatchObject(stops ? [{ session: "s", rule: "huge" }] : []);
  await runtime.sessions.resume("s");
  expect((await step(session, "get_order")).reason).toBe(PASSED);
});
