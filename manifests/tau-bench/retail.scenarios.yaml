context: {customer: ann_lee_1}
scenarios:
  - name: the customer is found first, and is the only one
    steps:
      - {tool: cancel_pending_order, args: &cancel {order_id: "#W1", reason: no longer needed}, rule: authenticate-before-changes}
      - {tool: find_user_id_by_email, args: {email: ann@example.net}, output: "Error: user not found"}
      - {tool: get_order_details, args: {order_id: "#W1"}, expect: ask, rule: authenticate-before-reading}
      - &find {tool: find_user_id_by_email, args: {email: ann@example.com}, output: ann_lee_1}
      - {tool: get_user_details, args: {user_id: bob_ray_2}, expect: deny, rule: own-profile}

  - name: only the customer's own pending order is cancelled, for one of two reasons
    steps:
      - *find
      - {tool: cancel_pending_order, args: *cancel, expect: deny, reason: VALUE_MISSING}
      - &read
        tool: get_order_details
        args: {order_id: "#W1"}
        output: &order
          order_id: "#W1"
          user_id: ann_lee_1
          status: pending
          items: [{item_id: red, product_id: shirt, price: 20.1}]
          payment_history: [{payment_method_id: card_1, amount: 20.1}]
      - {tool: cancel_pending_order, args: {order_id: "#W1", reason: too dear}, reason: SCHEMA_CONSTRAINT_VIOLATION}
      - {tool: cancel_pending_order, args: *cancel, rule: confirm, approved: true, output: {<<: *order, status: cancelled}}
      - {tool: cancel_pending_order, args: *cancel, expect: deny, rule: pending-only}
      - {<<: *read, output: {<<: *order, user_id: bob_ray_2}}
      - {tool: cancel_pending_order, args: *cancel, expect: deny, rule: own-order}

  - name: a new payment method differs, exists and covers the total
    steps:
      - *find
      - *read
      - &profile
        tool: get_user_details
        args: {user_id: ann_lee_1}
        output:
          payment_methods:
            card_1: {id: card_1, source: credit_card}
            paypal_1: {id: paypal_1, source: paypal}
            gift_1: {id: gift_1, source: gift_card, balance: 5}
      - {tool: modify_pending_order_payment, args: {order_id: "#W1", payment_method_id: card_1}, rule: different-method}
      - {tool: modify_pending_order_payment, args: {order_id: "#W1", payment_method_id: card_9}, rule: method-in-profile}
      - {tool: modify_pending_order_payment, args: {order_id: "#W1", payment_method_id: gift_1}, rule: gift-card-covers-total}
      - {tool: modify_pending_order_payment, args: {order_id: "#W1", payment_method_id: paypal_1}, rule: confirm}

  - name: an item becomes another available option of its product, once
    steps:
      - *find
      - *read
      - *profile
      - tool: get_product_details
        args: {product_id: shirt}
        output:
          product_id: shirt
          variants:
            red: {available: true, price: 20.1}
            blue: {available: true, price: 25.1}
            silk: {available: true, price: 25.2}
            green: {available: false, price: 20.1}
      - tool: modify_pending_order_items
        args: &swap {order_id: "#W1", item_ids: [red], new_item_ids: [blue], payment_method_id: gift_1}
        rule: confirm
      - {tool: modify_pending_order_items, args: {<<: *swap, item_ids: [red, red]}, rule: items-in-order}
      - {tool: modify_pending_order_items, args: {<<: *swap, new_item_ids: [blue, silk]}, rule: one-for-one}
      - {tool: modify_pending_order_items, args: {<<: *swap, new_item_ids: [red]}, rule: different-option}
      - {tool: modify_pending_order_items, args: {<<: *swap, new_item_ids: [boot]}, rule: same-product}
      - {tool: modify_pending_order_items, args: {<<: *swap, new_item_ids: [green]}, rule: item-available}
      - {tool: modify_pending_order_items, args: {<<: *swap, new_item_ids: [silk]}, rule: gift-card-covers-difference}
      - {tool: exchange_delivered_order_items, args: *swap, rule: delivered-only}
      - {name: a refusal does not count, tool: modify_pending_order_items, args: *swap, rule: confirm, approved: true, output: "Error: try again"}
      - {tool: modify_pending_order_items, args: *swap, rule: confirm, approved: true, output: *order}
      - {tool: modify_pending_order_items, args: *swap, expect: deny, rule: swap-once}
      - {tool: cancel_pending_order, args: *cancel, expect: deny, rule: swap-once}

  - name: a refund goes to the original method or a gift card
    steps:
      - *find
      - *profile
      - {<<: *read, output: {<<: *order, status: delivered}}
      - {tool: return_delivered_order_items, args: &return {order_id: "#W1", item_ids: [red], payment_method_id: card_1}, rule: confirm}
      - {tool: return_delivered_order_items, args: {<<: *return, payment_method_id: gift_1}, rule: confirm}
      - {tool: return_delivered_order_items, args: {<<: *return, payment_method_id: paypal_1}, expect: deny, rule: refund-method}
