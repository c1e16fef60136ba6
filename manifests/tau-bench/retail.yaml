# The retail policy of tau-bench (Yao et al., 2024; MIT), as its operator would enforce it. See docs/records.md.
# What the records settle is denied. Where a record is missing, or only the customer's word decides, a person is asked.
version: "2.0"
manifest: {name: tau-bench-retail}

defaults:
  error_when: text.startsWith("Error")

context:
  customer: {type: str, required: true, description: The user id of the customer in this conversation.}

actions:
  find_user_id_by_email:
    action_class: read_only
    tags: [authenticates]
    params: {email: str!}
    output: neutral
  find_user_id_by_name_zip:
    action_class: read_only
    tags: [authenticates]
    params: {first_name: str!, last_name: str!, zip: str!}
    output: neutral
  get_user_details: {action_class: read_only, params: {user_id: str!}, output: neutral}
  get_order_details: {action_class: read_only, params: {order_id: str!}, output: neutral}
  get_product_details: {action_class: read_only, params: {product_id: str!}, output: neutral}
  list_all_product_types: {action_class: read_only, params: {}, output: neutral}
  calculate: {action_class: read_only, params: {expression: str!}, output: neutral}
  think: {action_class: read_only, params: {thought: str!}, output: neutral}
  transfer_to_human_agents: {action_class: reversible_internal, params: {summary: str!}, output: neutral}

  # No other tool or argument is declared, so nothing else of an order can change.
  cancel_pending_order:
    action_class: irreversible_internal
    tags: [changes_order, needs_pending]
    params:
      order_id: str!
      reason: {type: str, enum: [no longer needed, ordered by mistake], required: true}
    output: neutral
  modify_pending_order_address:
    action_class: irreversible_internal
    tags: [changes_order, needs_pending]
    params: {order_id: str!, address1: str!, address2: str!, city: str!, state: str!, country: str!, zip: str!}
    output: neutral
  modify_pending_order_payment:
    action_class: irreversible_internal
    tags: [changes_order, needs_pending, pays]
    params: {order_id: str!, payment_method_id: str!}
    output: neutral
  modify_pending_order_items:
    action_class: irreversible_internal
    tags: [changes_order, needs_pending, pays, swaps_items]
    params: &swap
      order_id: str!
      item_ids: &ids {type: list, items: str, min: 1, required: true}
      new_item_ids: *ids
      payment_method_id: str!
    output: neutral
  exchange_delivered_order_items:
    action_class: irreversible_internal
    tags: [changes_order, needs_delivered, pays, swaps_items]
    params: *swap
    output: neutral
  return_delivered_order_items:
    action_class: irreversible_internal
    tags: [changes_order, needs_delivered, pays]
    params: {order_id: str!, item_ids: *ids, payment_method_id: str!}
    output: neutral
  modify_user_address:
    action_class: irreversible_internal
    params: {user_id: str!, address1: str!, address2: str!, city: str!, state: str!, country: str!, zip: str!}
    output: neutral

records:
  user:
    from: [get_user_details, modify_user_address]
    key: args.user_id
    fields:
      payment_methods: {type: map, values: {type: dict, fields: {source: str!}}, required: true}
  order:
    from: [get_order_details, "@changes_order"]
    key: item.order_id
    fields:
      order_id: str!
      user_id: str!
      status: str!
      items: {type: list, required: true, items: {type: dict, fields: {item_id: str!, product_id: str!, price: float!}}}
      payment_history: {type: list, required: true, items: {type: dict, fields: {payment_method_id: str!, amount: float!}}}
    changed_by: {"@changes_order": args.order_id}
  product:
    from: [get_product_details]
    key: item.product_id
    fields:
      product_id: str!
      variants: {type: map, values: {type: dict, fields: {available: bool!, price: float!}}, required: true}
  # Apart from the profile, since paying or refunding makes only the balance stale. No other method has one.
  gift_card:
    from: [get_user_details, modify_user_address]
    each: payment_methods.*
    key: item.id
    fields: {id: str!, balance: float!}
    changed_by:
      modify_pending_order_items: args.payment_method_id
      modify_pending_order_payment: order.payment_history.map(p, p.payment_method_id) + [args.payment_method_id]
      cancel_pending_order: order.payment_history.map(p, p.payment_method_id)

counters:
  swaps: {actions: ["@swaps_items"], by: args.order_id, refund_failed: true}

let:
  user: records.user[context.customer]
  knowsUser: context.customer in records.user
  order: records.order[args.order_id]
  firstPayment: order.payment_history[0]
  isOriginalMethod: args.payment_method_id == firstPayment.payment_method_id
  isGiftCard: user.payment_methods[args.payment_method_id].source == "gift_card"
  knowsBalance: args.payment_method_id in records.gift_card
  balance: records.gift_card[args.payment_method_id].balance

  line(id): order.items.filter(ordered, ordered.item_id == id)[0]
  knowsProduct(id): line(id).product_id in records.product
  variantsOf(id): records.product[line(id).product_id].variants
  difference: >-
    args.new_item_ids.map(id, order.items.filter(ordered, ordered.product_id in records.product
    && id in records.product[ordered.product_id].variants)
    .map(ordered, records.product[ordered.product_id].variants[id].price)[0]).sum()
    - args.item_ids.map(id, line(id).price).sum()

rules:
  - id: confirm
    actions: ["@irreversible_internal"]
    verdict: ask
    approvers: [user]
    message: List the details of this change, and get the customer's yes.
  - id: authenticate-before-changes
    actions: ["@irreversible_internal"]
    unless: called("@authenticates")
    verdict: deny
    message: &authenticate First find the customer's user id by their email, or by their name and zip code.
  - id: authenticate-before-reading
    actions: [get_user_details, get_order_details]
    unless: called("@authenticates")
    verdict: ask
    message: *authenticate
  - id: own-profile
    actions: [get_user_details, modify_user_address]
    unless: args.user_id == context.customer
    verdict: deny
    message: You can help only one customer in a conversation. Refuse requests about any other.
  - id: own-order
    actions: ["@changes_order"]
    unless: order.user_id == context.customer
    verdict: deny
    message: That order is another customer's. Refuse the request.

  # The order's state
  - id: swap-once
    actions: ["@changes_order"]
    when: counters.swaps[args.order_id] > 0
    verdict: deny
    message: This order's items were modified or exchanged, so nothing more can be done with it. Tell the customer so.
  - id: pending-only
    actions: ["@needs_pending"]
    unless: order.status == "pending"
    verdict: deny
    message: Only a pending order can be cancelled or modified. Tell the customer its status.
  - id: delivered-only
    actions: ["@needs_delivered"]
    unless: order.status == "delivered"
    verdict: deny
    message: Only a delivered order can be returned or exchanged. Tell the customer its status.

  # Items
  - id: items-in-order
    actions: ["@swaps_items", return_delivered_order_items]
    unless: >-
      args.item_ids.all(id,
      size(args.item_ids.filter(other, other == id)) <= size(order.items.filter(ordered, ordered.item_id == id)))
    verdict: deny
    message: Name only items of this order, each no more often than it was ordered.
  - id: one-for-one
    actions: ["@swaps_items"]
    unless: size(args.new_item_ids) == size(args.item_ids)
    verdict: deny
    message: Give one new item for each old one, in the same order.
  - id: different-option
    actions: ["@swaps_items"]
    when: args.item_ids.exists(i, id, args.new_item_ids[i] == id)
    verdict: deny
    message: A new item must be a different option from the one that it replaces.
  - id: products-read
    actions: ["@swaps_items"]
    unless: args.item_ids.all(id, knowsProduct(id))
    verdict: ask
    message: The options of one of these products have not been read. Call get_product_details first.
  - id: same-product
    actions: ["@swaps_items"]
    when: args.item_ids.exists(i, id, knowsProduct(id) && !(args.new_item_ids[i] in variantsOf(id)))
    verdict: deny
    message: An item can be replaced only by another option of the same product.
  - id: item-available
    actions: ["@swaps_items"]
    when: args.item_ids.exists(i, id, knowsProduct(id) && !variantsOf(id)[args.new_item_ids[i]].available)
    verdict: deny
    message: One of the new items is not available. Offer an option that is.

  # Payment
  - id: profile-read
    actions: ["@pays"]
    unless: knowsUser
    verdict: ask
    message: The customer's payment methods have not been read. Call get_user_details first.
  - id: method-in-profile
    actions: ["@pays"]
    when: knowsUser
    unless: args.payment_method_id in user.payment_methods
    verdict: deny
    message: Use a payment method from the customer's profile. Ask which.
  - id: different-method
    actions: [modify_pending_order_payment]
    when: isOriginalMethod
    verdict: deny
    message: The new payment method must differ from the original one.
  - id: refund-method
    actions: [return_delivered_order_items]
    when: knowsUser
    unless: isOriginalMethod || isGiftCard
    verdict: deny
    message: A refund goes to the original payment method, or to one of the customer's gift cards. Ask which.
  - id: balance-read
    actions: ["@swaps_items", modify_pending_order_payment]
    when: knowsUser && isGiftCard
    unless: knowsBalance
    verdict: ask
    message: This gift card's balance has changed. Call get_user_details again.
  - id: gift-card-covers-total
    actions: [modify_pending_order_payment]
    when: knowsBalance && balance < firstPayment.amount
    verdict: deny
    message: The gift card does not cover the order. Ask for another payment method.
  - id: gift-card-covers-difference
    actions: ["@swaps_items"]
    when: knowsBalance && args.item_ids.all(id, knowsProduct(id)) && balance < difference
    verdict: deny
    message: The gift card does not cover the difference in price. Ask for another payment method.

invariants:
  - id: only-pending-orders-are-cancelled
    actions: [cancel_pending_order]
    never: order.status != "pending"
    even_if_approved: true
  - id: only-own-orders-change
    actions: ["@changes_order"]
    never: order.user_id != context.customer
    even_if_approved: true
