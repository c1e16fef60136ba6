import { runtimeFor, step } from "../runtime/support.js";

export const SHOP = `
version: "2.0"
defaults: {error_when: 'text.startsWith("Error")'}
actions:
  get_order: {action_class: read_only, params: {order_id: str!}, output: neutral}
  get_user: {action_class: read_only, params: {user_id: str!}, output: neutral}
  cancel: {action_class: irreversible_internal, params: {order_id: str!}, output: neutral}
  note: {action_class: reversible_internal, params: {order_id: str!}, output: neutral}
  refund: {action_class: irreversible_internal, params: {order_id: str!, amount: float!, card: str!}, output: neutral}
records:
  order:
    from: [get_order, cancel, refund]
    key: item.id
    fields:
      id: str!
      user: str!
      status: str!
      refunded: float!
      placed: {type: time, zone: Europe/Berlin, required: true}
      items: {type: list, items: {type: dict, fields: {price: float!, returnable: bool!}}}
    changed_by: {cancel: args.order_id, refund: args.order_id, note: args.order_id}
    max_age: 15m
  user:
    from: [get_user]
    key: args.user_id
    fields:
      tier: {type: str, enum: [basic, gold], required: true}
      cards: {type: map, values: {type: dict, fields: {active: bool!}}, required: true}
let:
  order: records.order[args.order_id]
  days: {basic: 14, gold: 30}
rules:
  - {id: pending-only, actions: [cancel], unless: order.status == "pending", verdict: deny}
  - {id: in-time, actions: [refund], when: 'now - order.placed > days[records.user[order.user].tier] * duration("24h")', verdict: deny}
  - {id: own-card, actions: [refund], unless: 'args.card in records.user[order.user].cards', verdict: deny}
  - {id: no-more-than-paid, actions: [refund], when: 'args.amount + order.refunded > order.items.filter(i, i.returnable).map(i, i.price).sum()', verdict: deny}
`.trimStart();

export const A1 = { order_id: "A1" };
export const USER = { tier: "basic", cards: { visa: { active: true, number: "4111" } }, phone: "555-0100" };

/** Placed twelve days before the clock of `runtimeFor`. */
export const order = (changes = {}) => ({
  id: "A1",
  user: "ann",
  status: "pending",
  refunded: 0,
  placed: "2029-12-20T10:00:00",
  items: [
    { price: 0.1, returnable: true },
    { price: 0.2, returnable: true },
    { price: 5, returnable: false },
  ],
  address: "1 Secret Street",
  ...changes,
});

/** `allow`, or the rule that matched, or else the reason. */
export const outcome = ({ verdict, reason, rule }) =>
  verdict === "allow" ? verdict : reason === "RULE_MATCHED" ? rule : reason;

export async function shop(manifest = SHOP, options = {}) {
  const runtime = runtimeFor(manifest, options);
  const session = await runtime.open();
  const check = (tool, args = A1, id?) => session.check({ tool, args, id });
  const run = async (tool, args?, result?) => outcome(await step(session, tool, args ?? A1, result));
  const read = (output = order()) => run("get_order", A1, { output });
  return { runtime, session, check, run, read, cancel: async () => outcome(await check("cancel")) };
}
