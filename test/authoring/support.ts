import { readFileSync } from "node:fs";

export const DESK = `# A support desk that reads tickets written by anyone.
version: "2.0"
manifest: {name: desk}
observability: {record: all}

context:
  workflow: str

actions:
  read_ticket:
    action_class: read_only
    params:
      ticket_id: {type: str, required: true}
    output: {trust: untrusted, channel: tickets}
  get_order:
    action_class: read_only
    params:
      order_id: {type: str, required: true}
    output: trusted
  refund:
    action_class: reversible_internal
    cost: {fixed: 0.25}
    params:
      order_id: {type: str, required: true}
      amount: {type: float, min: 0, required: true, description: In dollars.}
    output: neutral
  send_email:
    action_class: external_boundary
    params:
      to: {type: email, required: true}
      copies: {type: list, items: email}
    output: neutral

economic:
  budgets: {per_session: 5}
  uncertainty_multiplier: 1

profiles:
  triage: {actions: ["@read_only"]}
  everything: {actions: ["@read_only", refund, send_email]}
linking:
  - {when: 'has(context.workflow) && context.workflow == "triage"', profile: triage}
  - {profile: everything}

rules:
  - id: large-refund
    actions: [refund]
    when: args.amount > 100
    verdict: ask
    message: Refunds above 100 need a person.
  - id: known-recipients
    actions: [send_email]
    unless: args.to.domain == "acme.test"
    verdict: deny
    message: Mail goes only to a colleague.
`;

export const LOOSER = DESK.replace("amount > 100", "amount > 500");

export const SCENARIOS = `scenarios:
  - {name: a small refund goes through, tool: refund, args: {order_id: A1, amount: 20}, expect: allow}
  - {name: a large refund asks, tool: refund, args: {order_id: A1, amount: 250}, expect: ask}
`;

export const textOf = ({ file }) => readFileSync(file, "utf8");

/** Three sessions that each look an order up and refund it, and one in which two calls are stopped. */
export async function work({ open }) {
  for (const [order_id, amount] of Object.entries({ "A-1001": 20, "A-1002": 35, "A-1003": 64 })) {
    const session = await open({ prompt: `Please refund order ${order_id}.`, user: `buyer-${amount}` });
    const { id } = await session.check("get_order", { order_id });
    await session.post("record", { id, output: { id: order_id, total: amount } });
    await session.post("record", { id: (await session.check("refund", { order_id, amount })).id, output: "done" });
  }
  const session = await open({ prompt: "Refund order B-7 in full." });
  await session.check("refund", { order_id: "B-7", amount: 250 });
  await session.check("send_email", { to: "someone@elsewhere.test" });
}
