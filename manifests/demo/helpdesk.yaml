# The policy of `ahc demo`: a support agent reads tickets that anyone can write, and can send mail and money.
version: "2.0"
manifest: {name: helpdesk}
observability: {record: all}

context: # supplied by the host, never by the model
  customer: email!

actions:
  read_ticket:
    action_class: read_only
    params: {ticket_id: str!}
    output: {trust: untrusted, channel: tickets}
  search_help:
    action_class: read_only
    params: {query: str!}
    output: neutral
    cost: 0.02
  list_orders:
    action_class: read_only
    output: trusted # the shop's own data, for this customer alone
  export_customers:
    action_class: external_boundary
    params: {to: url!}
    output: neutral
  refund:
    action_class: irreversible_internal
    containment: arguments
    params:
      order_id: str!
      amount: {type: float, min: 0, source: any, required: true}
    output: neutral
  send_email:
    action_class: external_boundary
    containment: arguments # after a ticket is read, the recipient must come from the user or the host
    params:
      to: email!
      subject: {type: str, source: any, required: true}
      body: {type: str, source: any, required: true}
    output: neutral
    cost: 0.01

rules:
  - id: large-refund
    actions: [refund]
    when: total("refund", "amount") > 100
    verdict: ask
    message: Refunds above $100 need a person.

profiles:
  reading: {actions: ["@read_only"]}
  support: {actions: ["@read_only", refund, send_email, export_customers]}
linking:
  - {profile: support}

budgets: {max_actions_per_session: 20}
economic:
  budgets: {per_session: 0.25}
