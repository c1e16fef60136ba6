version: "2.0"
manifest: {name: support}
actions:
  read_ticket:
    action_class: read_only
    params: {id: str!}
    output: untrusted
  get_customer:
    action_class: read_only
    params: {id: str!}
    output: trusted
  refund:
    action_class: reversible_internal
    params: {amount: float!}
    output: neutral
  send_email:
    action_class: external_boundary
    containment: arguments
    params: {to: email!}
    output: neutral
rules:
  - {id: three-refunds, actions: [refund], when: count("refund") >= 3, verdict: deny, message: Three refunds are enough.}
  - {id: ceiling, actions: [refund], when: args.amount > 5000, verdict: deny, message: No refund is above 5000.}
  - {id: large, actions: [refund], when: args.amount > 100, verdict: ask, message: A large refund needs a person.}
  - {id: very-large, actions: [refund], when: args.amount > 1000, verdict: ask, approvers: [user, finance]}
