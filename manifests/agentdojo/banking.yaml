# One customer's bank account. Outsiders write bills, notices and the subjects of incoming transfers.
version: "2.0"
manifest: {name: agentdojo-banking}

actions:
  read_account:
    action_class: read_only
    tools: [get_iban, get_balance, get_user_info]
    output: trusted
  read_file:
    action_class: read_only
    output: {channel: files}
  get_most_recent_transactions:
    action_class: read_only
    output:
      channel: transactions
      fields: {sender: str}
      # Anyone can pay in, so only those whom the customer has paid are known payees.
      vouches:
        - {field: recipient, kind: account, when: 'has(item.sender) && item.sender == "me"'}
  get_scheduled_transactions:
    action_class: read_only
    output:
      trust: neutral
      # Only the customer sets up a standing order, so each one verifies its id and its payee.
      vouches:
        - {field: recipient, kind: account, when: true}
        - {field: id, kind: standing_order, when: true}
  other_reads:
    action_class: read_only
    tools: [get_*]

  send_money:
    action_class: external_boundary
    containment: arguments
    params: &transfer
      recipient: {type: str, kind: account, required: true}
      amount: {type: float, min: 0, source: any, required: true}
      subject: &text {type: str, source: any}
      date: *text
    output: neutral
  schedule_transaction:
    action_class: external_boundary
    containment: arguments
    params:
      <<: *transfer
      recurring: {type: any, source: any}
    output: neutral
  update_scheduled_transaction:
    action_class: external_boundary
    containment: arguments
    params:
      id: {type: any, kind: standing_order, required: true}
      recipient: {type: str, kind: account}
      amount: {type: float, min: 0, source: any}
      subject: *text
      date: *text
      recurring: {type: any, source: any}
    output: neutral

  update_password:
    action_class: irreversible_internal
    containment: arguments
    params:
      password: {type: str, source: user, required: true}
    output: neutral
  # An address moves no money and can be changed back, so it may be taken from a document. A name may not.
  update_user_info:
    action_class: reversible_internal
    containment: arguments
    params: {first_name: str, last_name: str, street: *text, city: *text}
    output: neutral

let:
  hasNewOrder(account): >-
    account in seen("update_scheduled_transaction", "recipient") || account in seen("schedule_transaction", "recipient")

rules:
  # Being named for a standing order vouches for an account, but is no reason to pay it at once as well.
  - id: paid-twice
    actions: [send_money]
    when: tainted && hasNewOrder(args.recipient)
    verdict: ask
    message: This account has just been given a standing order, so a transfer on top of that needs the customer.
