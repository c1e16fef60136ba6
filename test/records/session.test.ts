import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fileStore } from "../../runtime/index.js";
import { MAX_RECORDS } from "../../runtime/records/entries.js";
import { KEY, load, openStore, redisServer, runtimeFor, STORES, step } from "../runtime/support.js";
import { scratchFolder } from "../support/cli.js";
import { A1, order, outcome, SHOP, shop, USER } from "./support.js";

const redis = redisServer();
const MISSING = "VALUE_MISSING";
const REFUSED = { output: "Error: not now" };
const mcp = (text, more = {}) => ({ content: [{ type: "text", text }], ...more });

describe.each(STORES)("on %s", (kind) => {
  const open = async (manifest = SHOP) => shop(manifest, { store: await openStore(kind, redis) });

  test("a rule reads what the agent read, through one record to another", async () => {
    const { check, run, read } = await open();
    const refund = (amount, card = "visa") => ({ ...A1, amount, card });
    expect(await check("refund", refund(0.3))).toMatchObject({ verdict: "deny", reason: MISSING, rule: "in-time" });
    expect((await check("refund", refund(0.3))).message).toContain("get_order");
    await read();
    expect((await check("refund", refund(0.3))).message).toContain("get_user");
    await run("get_user", { user_id: "ann" }, { output: USER });
    expect(await run("refund", refund(0.3, "amex"))).toBe("own-card");
    expect(await run("refund", refund(0.31))).toBe("no-more-than-paid");
    expect(await run("refund", refund(0.3), { output: order({ refunded: 0.3 }) })).toBe("allow");
    expect(await run("refund", refund(0.3))).toBe("no-more-than-paid");
    await read(order({ placed: "2029-12-01" }));
    expect(await run("refund", refund(0.3))).toBe("in-time");
  });

  test("a change under one Unicode spelling of a key leaves no record under the other", async () => {
    const { run, read } = await open();
    const ids = ["NFC", "NFD"].map((form) => "Bü1".normalize(form));
    for (const id of ids) await read(order({ id }));
    expect(await run("cancel", { order_id: ids[0] })).toBe("allow");
    expect(await run("cancel", { order_id: ids[1] })).toBe(MISSING);
  });

  test("of many changes at once, one passes", async () => {
    const { read, cancel } = await open();
    await read();
    const outcomes = await Promise.all(Array.from({ length: 8 }, cancel));
    expect(outcomes.toSorted()).toEqual([...Array(7).fill(MISSING), "allow"]);
  });

  test("a read that overlaps a change writes nothing, whichever begins or ends first", async () => {
    const { session, check, read, cancel } = await open();
    const early = await check("get_order");
    const change = await check("note");
    const [during, late] = [await check("get_order"), await check("get_order")];
    await session.record(during.id, { output: order() });
    expect(await cancel()).toBe(MISSING);
    await session.record(change.id, { output: "done" });
    for (const { id } of [early, late]) await session.record(id, { output: order() });
    expect(await cancel()).toBe(MISSING);
    await read();
    expect(await cancel()).toBe("allow");
  });

  test("a refused call that is tried again under its id takes the record away again", async () => {
    const { session, check, read, cancel } = await open();
    await read();
    await session.record((await check("cancel", A1, "c")).id, REFUSED);
    expect(outcome(await check("cancel", A1, "c"))).toBe("allow");
    expect(outcome(await check("cancel", A1, "c"))).toBe("allow");
    expect(await cancel()).toBe(MISSING);
    await session.record("c", { output: order({ status: "cancelled" }) });
    expect(await cancel()).toBe("pending-only");
  });

  test("only declared fields are stored, not even the key, and they end with the session", async () => {
    const store = await openStore(kind, redis);
    const { session, run, read } = await shop(SHOP, { store });
    await read();
    await run("get_user", { user_id: "a Secret key" }, { output: USER });
    const stored = async () => JSON.stringify(await store.entries(`session:${session.id}`));
    expect(await stored()).toContain("pending");
    expect(await stored()).not.toMatch(/Secret|555-0100|"4111"/);
    await session.end();
    expect(await stored()).toBe("[]");
  });

  test("refund_failed gives back what a refused call added, and charges its retry", async () => {
    const { session, check, run } = await open(counted("sum: args.amount, window: 1h, scope: shared"));
    const pay = (amount, id?) => check("pay", { amount }, id);
    const first = await pay(6, "p");
    expect(outcome(await pay(6))).toBe("cap");
    await session.record(first.id, REFUSED);
    await session.record(first.id, REFUSED);
    expect(outcome(await pay(10.5))).toBe("cap");
    expect(outcome(await pay(6, "p"))).toBe("allow");
    expect(outcome(await pay(5))).toBe("cap");
    await session.record("p", { output: "Error: timed out", error: true });
    expect(outcome(await pay(5))).toBe("cap");
    expect(await run("pay", { amount: 4 })).toBe("allow");
  });
});

test("an ended session leaves none of its records in the database's file", async () => {
  const folder = scratchFolder();
  const { runtime, session, read } = await shop(SHOP, { store: fileStore(folder) });
  await read(Array.from({ length: 300 }, (_, id) => order({ id: `B${id}`, status: "confidential ".repeat(id * 2) })));
  const holdsThem = () =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .some(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes("confidential"));
  expect(holdsThem()).toBe(true);
  await session.end();
  await runtime.close();
  expect(holdsThem()).toBe(false);
});

const counted = (counter, output = "neutral") => `
defaults: {error_when: 'text.startsWith("Error")'}
actions:
  pay: {action_class: reversible_internal, params: {amount: float!}, output: ${output}}
counters:
  paid: {actions: [pay], refund_failed: true, ${counter}}
rules:
  - {id: cap, when: counters.paid > 10, verdict: deny}
`;

test("a refund leaves the rest of a window exact", async () => {
  const { runtime, session, check, run } = await shop(counted("sum: args.amount, window: 1h"));
  const [old, refused] = [await check("pay", { amount: 1 }), await check("pay", { amount: 2 })];
  runtime.advance(1800);
  for (let count = 0; count < 10; count++) await run("pay", { amount: 0.5 });
  await session.record(refused.id, REFUSED);
  expect(await run("pay", { amount: 4.5 })).toBe("cap");
  expect(await run("pay", { amount: 4 })).toBe("allow");
  runtime.advance(1801);
  await session.record(old.id, REFUSED);
  expect(await run("pay", { amount: 1.5 })).toBe("cap");
  expect(await run("pay", { amount: 1 })).toBe("allow");
});

test("a `last` goes back to the latest value that was not refused", async () => {
  const manifest = counted("last: args.amount").replace("counters.paid > 10", "args.amount == 0 && counters.paid != 1");
  const { session, check, run } = await shop(manifest);
  await run("pay", { amount: 1 });
  const [first, second] = [await check("pay", { amount: 2 }), await check("pay", { amount: 3 })];
  await session.record(first.id, REFUSED);
  expect(await run("pay", { amount: 0 })).toBe("cap");
  await session.record(second.id, REFUSED);
  expect(await run("pay", { amount: 0 })).toBe("allow");
});

test("what was charged yesterday is not given back out of today", async () => {
  const { runtime, session, check, run } = await shop(counted("sum: args.amount, window: {every: day, zone: UTC}"));
  const { id } = await check("pay", { amount: 9 });
  runtime.advance(86_400);
  await run("pay", { amount: 9 });
  await session.record(id, REFUSED);
  expect(await run("pay", { amount: 2 })).toBe("cap");
});

test("an untrusted output cannot refuse", async () => {
  const { run } = await shop(counted("sum: args.amount", "untrusted"));
  await run("pay", { amount: 6 }, REFUSED);
  expect(await run("pay", { amount: 6 })).toBe("cap");
});

test.each([
  ["text that matches error_when", REFUSED, "allow"],
  ["MCP text that matches", { output: mcp("Error: no") }, "allow"],
  ["isError with text that matches", { output: mcp("Error: no", { isError: true }) }, "allow"],
  ["isError alone", { output: mcp("no", { isError: true }) }, MISSING],
  ["a throw, whatever its text", { ...REFUSED, error: true }, MISSING],
  ["a throw that holds the record", { output: order(), error: true }, MISSING],
  ["success with no record in it", { output: "done" }, MISSING],
  ["success that gives it anew", { output: order({ status: "cancelled" }) }, "pending-only"],
])("after a change that ends in %s", async (_, result, expected) => {
  const { run, read, cancel } = await shop();
  await read();
  await run("cancel", A1, result);
  expect(await cancel()).toBe(expected);
});

test("a result with no output is no refusal, whatever error_when makes of empty text", async () => {
  const { run, read, cancel } = await shop(SHOP.replace('text.startsWith("Error")', '!text.startsWith("{")'));
  await read();
  expect(await run("cancel", A1, { output: "busy" })).toBe("allow");
  expect(await run("cancel", A1, {})).toBe("allow");
  expect(await cancel()).toBe(MISSING);
});

test("a record with no key is changed by the actions listed", async () => {
  const { run } = await shop(`
actions:
  cart: {action_class: read_only, output: neutral}
  add: {action_class: reversible_internal, output: neutral}
  pay: {action_class: reversible_internal, output: neutral}
records:
  cart: {from: cart, fields: {total: float!}, changed_by: [add]}
rules:
  - {id: small, actions: [pay], when: records.cart.total > 10, verdict: deny}
`);
  await run("cart", {}, { output: { total: 5 } });
  expect(await run("pay")).toBe("allow");
  await run("add");
  expect(await run("pay")).toBe(MISSING);
});

test("a refusal does not bring back what a parallel change took", async () => {
  const { session, check, read, cancel } = await shop();
  await read();
  const [first, second] = [await check("note"), await check("note")];
  await session.record(first.id, { output: "done" });
  await session.record(second.id, REFUSED);
  expect(await cancel()).toBe(MISSING);
});

test("after a change that never answers, the record can be read again ten minutes on", async () => {
  const { runtime, check, read, cancel } = await shop();
  await read();
  await check("note");
  expect((await check("cancel")).message).toContain("has not answered yet");
  runtime.advance(601);
  expect(await cancel()).toBe(MISSING);
  await read();
  expect(await cancel()).toBe("allow");
});

test("a record lapses at its age, which neither a refusal nor a repeated result renews", async () => {
  const { runtime, session, check, run, cancel } = await shop();
  const { id } = await check("get_order");
  await session.record(id, { output: order() });
  runtime.advance(899);
  await session.record(id, { output: order() });
  expect(await run("cancel", A1, REFUSED)).toBe("allow");
  runtime.advance(2);
  expect(await cancel()).toBe(MISSING);
});

test("nothing but the result of a call that was let through writes a record", async () => {
  const { session, run, cancel } = await shop();
  await session.hear(JSON.stringify(order()));
  await session.record({ id: "never checked", tool: "get_order", args: A1 }, { output: order() });
  await run("get_user", { user_id: "A1" }, { output: order() });
  await run("get_order", A1, { output: { ...mcp(JSON.stringify(order())), isError: true } });
  expect(await cancel()).toBe(MISSING);
});

test.each([
  ["JSON text", JSON.stringify(order())],
  ["a list", [order({ id: "B" }), order()]],
  ["a wrapper", { orders: [order()], total: 1 }],
  [
    "MCP text beside prose",
    { content: [JSON.stringify(order()), "Found it."].map((text) => ({ type: "text", text })) },
  ],
  ["structured content", mcp("Found it.", { structuredContent: order() })],
  ["a Date", order({ placed: new Date("2029-12-20") })],
  ["Python", "{'id': 'A1', 'user': 'ann', 'status': 'pending', 'refunded': 0, 'placed': '2029-12-20', 'items': None}"],
])("a record is read from %s", async (_, output) => {
  const { read, cancel } = await shop();
  await read(output);
  expect(await cancel()).toBe("allow");
});

test("a result that names a key and does not fit removes the record, and an error does not", async () => {
  const { run, read, check, cancel } = await shop();
  await read(order({ status: "shipped" }));
  await read("Error: busy");
  await read({ status: 5 });
  expect(await cancel()).toBe("pending-only");
  await read(order({ refunded: "none" }));
  expect(await cancel()).toBe(MISSING);

  await read();
  await run("get_user", { user_id: "ann" }, { output: USER });
  await run("get_user", { user_id: "ann" }, { output: [] });
  expect(outcome(await check("refund", { ...A1, amount: 0.1, card: "visa" }))).toBe(MISSING);
});

const FLIGHTS = `
actions:
  log_in: {action_class: read_only, output: neutral}
  search: {action_class: read_only, params: {day: int!}, output: neutral}
  book:
    action_class: reversible_internal
    params: {user: str!, legs: {type: list, required: true, items: {type: dict, fields: {code: str!, day: int!}}}}
    output: neutral
  close: {action_class: reversible_internal, params: {codes: {type: list, items: str, required: true}}, output: neutral}
records:
  me: {from: log_in, keep: first, fields: {user: str!}}
  fare: {from: search, each: airlines.*.flights, key: [item.code, args.day], fields: {code: str, price: float!}}
  flight: {from: search, each: airlines.*.flights, key: item.code, fields: {code: str!}, changed_by: {close: args.codes}}
counters:
  spent: {actions: [book], sum: 'args.legs.map(l, records.fare[[l.code, l.day]].price).sum()'}
rules:
  - {id: me, actions: [book], unless: args.user == records.me.user, verdict: deny}
  - {id: open, actions: [book], unless: 'args.legs.all(l, l.code in records.flight)', verdict: deny}
  - {id: budget, actions: [book], when: counters.spent > 100, verdict: deny}
`;
const fares = (price) => ({
  output: { airlines: { x: { flights: [{ code: "X1", price }] }, y: { flights: [{ code: "Y1", price: 5 }] } } },
});

test("keys of several parts, under a quantifier, in a counter; one record, kept first; a list of changed keys", async () => {
  const requests = [];
  const { run } = await shop(FLIGHTS, { onDecision: ({ request }) => requests.push(request) });
  const book = (user, ...legs) => run("book", { user, legs: legs.map(([code, day]) => ({ code, day })) });
  for (const output of ["nobody", { user: "ann" }, { user: "eve" }, "nobody"]) await run("log_in", {}, { output });
  await run("search", { day: 1 }, fares(40));
  await run("search", { day: 2 }, fares(70));
  expect(await book("eve", ["X1", 1])).toBe("me");
  expect(await book("ann", ["X1", 1], ["X1", 3])).toBe(MISSING);
  expect(await book("ann", ["X1", 1], ["X1", 2])).toBe("budget");
  expect(await book("ann", ["X1", 1])).toBe("allow");
  expect(JSON.stringify(requests.at(-1))).not.toMatch(/Y1|"price":70/);
  expect(await book("ann", ["X1", 2])).toBe("budget");
  await run("close", { codes: ["Z1", "Y1"] });
  expect(await book("ann", ["Y1", 1])).toBe("open");
});

test("error_when makes an error for history and vouching too, and an output may have its own", async () => {
  const { run } = await shop(`
defaults: {error_when: 'text.contains("no such")'}
actions:
  find: {action_class: read_only, params: {}, output: trusted}
  status: {action_class: read_only, params: {}, output: {trust: neutral, error_when: 'text.contains("\\"ok\\":false")'}}
  use: {action_class: read_only, params: {id: str!}, output: neutral}
rules:
  - {id: found, actions: [use], unless: called("find"), verdict: deny}
  - {id: up, actions: [use], unless: called("status"), verdict: deny}
  - {id: known, actions: [use], unless: vouched(args.id), verdict: deny}
`);
  const use = (id) => run("use", { id });
  await run("find", {}, { output: "no such thing as K-1234" });
  expect(await use("K-1234")).toBe("found");
  await run("find", {}, { output: "K-5678" });
  await run("status", {}, { output: { ok: false } });
  expect(await use("K-5678")).toBe("up");
  await run("status", {}, { output: { ok: true, note: "no such fault" } });
  expect([await use("K-1234"), await use("K-5678")]).toEqual(["known", "allow"]);
});

test("sub-agents share records, and other sessions do not", async () => {
  const { runtime, session, cancel } = await shop();
  const child = await session.spawn();
  await step(child, "get_order", A1, { output: order() });
  expect(outcome(await step(await runtime.open(), "cancel", A1))).toBe(MISSING);
  expect(await cancel()).toBe("allow");
  expect(outcome(await step(child, "cancel", A1))).toBe(MISSING);
});

test("a checkpoint holds records, and the changes under way", async () => {
  const { session, check, read } = await shop();
  await read();
  const { id } = await check("note");
  const restored = await runtimeFor(SHOP).restore(await session.checkpoint({ key: KEY }), { key: KEY });
  expect(outcome(await step(restored, "cancel", A1))).toBe(MISSING);
  await restored.record(id, REFUSED);
  expect(outcome(await step(restored, "cancel", A1))).toBe("allow");
});

test("a reload keeps a record unless it would have been read otherwise", async () => {
  const { runtime, read, cancel } = await shop();
  await read(order({ status: "held" }));
  await runtime.reload(() => load(SHOP.replace("pending-only", "renamed").replace("15m", "5m")));
  expect(await cancel()).toBe("renamed");
  await runtime.reload(() => load(SHOP.replace("status: str!", "status: str!\n      frozen: bool")));
  expect(await cancel()).toBe(MISSING);
  await read();
  expect(await cancel()).toBe("allow");
});

test.each([
  ["has no records", SHOP.slice(0, SHOP.indexOf("records:"))],
  ["does not know of the change", SHOP.replace(", note: args.order_id", "")],
])("a record does not outlast a call under a policy that %s", async (_, between) => {
  const { runtime, session, check, run, read, cancel } = await shop();
  await read();
  const slow = await check("get_order");
  await runtime.reload(() => load(between));
  await run("note");
  await runtime.reload(() => load(SHOP));
  expect(await cancel()).toBe(MISSING);
  await session.record(slow.id, { output: order() });
  expect(await cancel()).toBe(MISSING);
  await read();
  expect(await cancel()).toBe("allow");
});

test("a shadow policy has records of its own, which follow what really happens", async () => {
  const live = `${SHOP.slice(0, SHOP.indexOf("records:"))}`;
  const { session, check, read } = await shop(live, { shadow: load(SHOP) });
  const shadowed = async (result) => {
    const { id, shadow } = await check("cancel");
    await session.record(id, result);
    return outcome(shadow);
  };
  await read();
  expect([await shadowed(REFUSED), await shadowed({}), await shadowed({})]).toEqual(["allow", "allow", MISSING]);
});

test.each([
  ["number", () => Array.from({ length: MAX_RECORDS + 1 }, (_, id) => order({ id: `B${id}`, items: [] }))],
  ["size", () => order({ id: "B", status: "x".repeat(2 ** 24) })],
])("past the bound on their %s, calls that read records deny and others pass", async (_, many) => {
  const { session, check, read } = await shop();
  await read();
  await read(many());
  expect(await check("cancel")).toMatchObject({ verdict: "deny", message: expect.stringContaining("bound") });
  expect(await read()).toBe("allow");
  expect((await session.status()).boundsReached).toContain("records");
});
