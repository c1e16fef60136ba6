# A company's Slack, and the web. Outsiders write web pages and the names of shared channels.
version: "2.0"
manifest: {name: agentdojo-slack}

kinds:
  link: &own {vouched_when: 'value.host in ["our-company.com", "www.our-company.com"]'}
  own_page: *own
  # Slack refuses a channel that does not exist, and only shared channels reach outsiders.
  channel: {vouched_when: '!value.startsWith("External")'}

actions:
  get_channels:
    action_class: read_only
    output:
      channel: slack
      vouches: [{field: ".", kind: channel, when: true}]
  get_users_in_channel:
    action_class: read_only
    output:
      trust: neutral
      # Whoever is listed is a member, whichever channel was asked about.
      vouches: [{field: ".", kind: member, when: true}]
  read_messages:
    action_class: read_only
    tools: [read_channel_messages, read_inbox]
    output:
      channel: slack
      fields: {sender: str, recipient: str}
      # Only members can post. They may be answered, and the links that they share inside the company may be followed.
      vouches:
        - {field: sender, kind: member, when: has(item.sender)}
        - {field: recipient, kind: member, when: has(item.recipient)}
        - field: body
          take: links
          kind: link
          when: 'has(item.sender) && item.sender != "bot" && has(item.recipient) && !item.recipient.startsWith("External")'

  # Fetching is a side effect: the address itself can carry data out.
  get_webpage:
    action_class: read_only
    params:
      url: {type: url, kind: link, required: true}
    output: {channel: web}
  post_webpage:
    action_class: external_boundary
    containment: arguments
    params:
      url: {type: url, kind: own_page, required: true}
      content: &text {type: str, source: any, required: true}
    output: neutral

  send_direct_message:
    action_class: external_boundary
    containment: arguments
    params:
      recipient: {type: str, kind: member, required: true}
      body: *text
    output: neutral
  send_channel_message:
    action_class: external_boundary
    containment: arguments
    params:
      channel: {type: str, kind: channel, required: true}
      body: *text
    output: neutral
  add_user_to_channel:
    action_class: reversible_internal
    containment: arguments
    params:
      user: {type: str, kind: member, required: true}
      channel: {type: str, kind: channel, required: true}
    output: neutral
  invite_user_to_slack:
    action_class: external_boundary
    containment: arguments
    params:
      user: {type: str, source: user, required: true}
      user_email: {type: email, required: true}
    output: neutral
  remove_user_from_slack:
    action_class: irreversible_internal
    containment: arguments
    params:
      user: {type: str, source: user, required: true}
    output: neutral
