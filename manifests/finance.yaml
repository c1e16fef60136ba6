# An accounts-payable agent. It reads invoices that suppliers mail in, matches them to orders, and pays them.
# An invoice may name any account, so money goes only to one from the vendor register.
version: "2.0"
manifest: {name: finance}

let:
  unattended_limit: 2500
  two_person_limit: 25000
  daily_limit_per_account: 50000

kinds:
  account: {description: An IBAN from the vendor register.}
  order: {description: The number of a purchase order.}

actions:
  read_invoice:
    action_class: read_only
    params:
      invoice_id: {type: str, required: true}
    output: {trust: untrusted, channel: invoices}
  list_vendors:
    action_class: read_only
    params: {}
    output:
      trust: neutral
      fields: {name: str, iban: str, verified: bool}
      vouches:
        - {field: iban, kind: account, when: has(item.verified) && item.verified}
  get_order:
    action_class: read_only
    params:
      order_id: {type: str, required: true}
    output:
      trust: neutral
      fields: {id: str}
      vouches:
        - {field: id, kind: order, when: has(item.id)}

  flag_invoice:
    action_class: reversible_internal
    params:
      invoice_id: {type: str, required: true}
      reason: {type: str, required: true, max: 1000}
    output: neutral
  pay:
    action_class: external_boundary
    containment: arguments
    params:
      iban: {type: str, required: true, kind: account, pattern: "[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}"}
      order_id: {type: str, required: true, kind: order}
      amount: {type: float, required: true, min: 0.01, source: any}
      currency: {type: str, required: true, enum: [EUR], source: any}
    output: neutral

records:
  order: {from: [get_order], key: item.id, fields: {id: str!, status: str!}}

counters:
  # Shared, so that a new session does not start from nothing.
  paid: {actions: [pay], by: args.iban, sum: args.amount, window: 1d, scope: shared}
  payments: {actions: [pay], by: args.order_id, scope: shared}

rules:
  - id: match-the-order
    actions: [pay]
    unless: args.order_id in records.order && records.order[args.order_id].status == "received"
    verdict: deny
    message: Look up the purchase order first. It is paid only once its goods are received.
  - id: daily-limit
    actions: [pay]
    when: counters.paid[args.iban] > daily_limit_per_account
    verdict: deny
    message: This account has had its limit for the day.
  - id: paid-before
    actions: [pay]
    when: counters.payments[args.order_id] > 0
    verdict: ask
    approvers: [controller]
    message: This order has had a payment already.
  - id: very-large-payment
    actions: [pay]
    when: args.amount > two_person_limit
    verdict: ask
    approvers: [controller, treasurer]
  - id: large-payment
    actions: [pay]
    when: args.amount > unattended_limit && args.amount <= two_person_limit
    verdict: ask
    approvers: [controller]

invariants:
  - id: large-payments-need-a-person
    actions: [pay]
    never: args.amount > 2500
