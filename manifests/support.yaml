# A support agent that reads tickets written by anyone, and still refunds its customer's own orders unasked.
version: "2.0"
manifest: {name: support}

context: # supplied by the host, never by the model
  customer: {type: email, required: true}

kinds:
  address: {vouched_when: 'value.domain == "acme.test"'}
  link: {vouched_when: 'value.scheme == "https" && value.host == "help.acme.test"'}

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
    output:
      trust: untrusted # buyers write the delivery note
      channel: shop
      fields: {id: str, email: email}
      vouches: # a ticket may name any order, but the shop says whose it is
        - {field: id, kind: order, when: has(item.email) && item.email == context.customer}
  refund:
    action_class: irreversible_internal
    containment: arguments
    params:
      order_id: {type: str, kind: order, required: true}
      amount: {type: float, min: 0, source: any, required: true}
    output: neutral
  send_email:
    action_class: external_boundary
    containment: arguments
    params:
      to: {type: email, kind: address, required: true}
      body: {type: str, source: any, required: true}
    output: neutral

rules:
  - id: large-refund
    actions: [refund]
    when: total("refund", "amount") > 100
    verdict: ask
    message: Refunds above 100 in all need a person.
  - id: known-recipients
    actions: [send_email]
    unless: args.to == context.customer || args.to.domain == "acme.test"
    verdict: deny
    message: Mail goes only to the customer or to a colleague.
