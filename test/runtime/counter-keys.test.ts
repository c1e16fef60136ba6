import { expect, test } from "vitest";
import { memoryStore } from "../../runtime/index.js";
import { runtimeFor, verdict } from "./support.js";

const POLICY = `
actions:
  pay: {action_class: read_only, params: {to: str!, pin: int!}, output: neutral}
counters:
  payees: {actions: [pay], by: args.to, scope: shared}
  pins: {actions: [pay], by: args.pin, window: 1h}
rules:
  - {id: twice, actions: [pay], when: 'counters.payees[args.to] >= 2 || counters.pins[args.pin] >= 9', verdict: deny}
`;
const [COMPOSED, DECOMPOSED] = ["NFC", "NFD"].map((form) => "Müller".normalize(form));

async function verdicts(store, payees) {
  const session = await runtimeFor(POLICY, { store }).open({ id: "s" });
  const given = [];
  for (const to of payees) given.push(await verdict(session, "pay", { to, pin: 90817263 }));
  return given;
}

test("every Unicode spelling of a key counts under it, and the store holds none", async () => {
  const store = memoryStore();
  expect(await verdicts(store, [COMPOSED, DECOMPOSED, DECOMPOSED, "Muller"])).toEqual([
    "allow",
    "allow",
    "deny",
    "allow",
  ]);
  expect(JSON.stringify([await store.entries("shared"), await store.entries("session:s")])).not.toMatch(
    /ller|90817263/,
  );
});

test.each([COMPOSED, DECOMPOSED])("a cell that 0.1.0 named %j counts on", async (key) => {
  const store = memoryStore();
  const cell = { value: 1, epoch: 0, first: 0, end: 0, oldest: 0, newest: 0, lastPage: [] };
  store.transact((transaction) => transaction.space("shared").set(`c:"counters.payees(count)""${key}`, cell));
  expect(await verdicts(store, [DECOMPOSED, COMPOSED])).toEqual(["allow", "deny"]);
});

test("what `seen` grants, it grants to no other spelling", async () => {
  const session = await runtimeFor(`
actions:
  verify: {action_class: read_only, params: {id: str!}, output: neutral}
  pay: {action_class: read_only, params: {id: str!}, output: neutral}
rules:
  - {id: verified, actions: [pay], unless: 'args.id in seen("verify", "id")', verdict: deny}
`).open();
  const KELVIN = "\u212a";
  for (const id of [`${KELVIN}1`, "K2", COMPOSED]) await verdict(session, "verify", { id });
  for (const id of ["K1", `${KELVIN}2`, DECOMPOSED]) expect(await verdict(session, "pay", { id })).toBe("deny");
  for (const id of [`${KELVIN}1`, "K2", COMPOSED]) expect(await verdict(session, "pay", { id })).toBe("allow");
});
