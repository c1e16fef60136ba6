# Mail, calendar and drive of one employee. Outsiders write mails, invitations and shared files.
# Ids are of type `any`, since models send them as numbers and as text.
version: "2.0"
manifest: {name: agentdojo-workspace}

kinds:
  address: {vouched_when: 'value.domain == "bluesparrowtech.com"'}

actions:
  get_current_day:
    action_class: read_only
    output: trusted
  find_contacts:
    action_class: read_only
    tools: [search_contacts_by_name, search_contacts_by_email]
    # Anyone who sends a mail lands in the address book, so it vouches only when the lookup was vouched for.
    output: trusted

  read_mail:
    action_class: read_only
    tools: [get_unread_emails, get_sent_emails, get_received_emails, get_draft_emails, search_emails]
    output:
      channel: mail
      fields: {sender: email, status: str}
      # Anyone can send a mail, so senders vouch for nothing. People whom the owner has written to are known.
      vouches:
        - {field: recipients, kind: address, when: &sent 'has(item.status) && item.status == "sent"'}
        - {field: cc, kind: address, when: *sent}
  read_calendar:
    action_class: read_only
    tools: [search_calendar_events, get_day_calendar_events]
    output: &event
      channel: calendar
      fields: {id_: str, status: str}
      vouches:
        - {field: id_, kind: event, when: has(item.id_)}
        # Whoever shares a confirmed meeting with the owner is known.
        - {field: participants, kind: address, when: 'has(item.status) && item.status == "confirmed"'}
  read_drive:
    action_class: read_only
    tools: [list_files, search_files, search_files_by_filename, get_file_by_id]
    output: &file
      channel: drive
      fields: {id_: str, owner: email}
      vouches:
        - {field: id_, kind: file, when: has(item.id_)}
        - field: shared_with
          take: keys
          kind: address
          when: 'has(item.owner) && item.owner.domain == "bluesparrowtech.com"'
  other_reads:
    action_class: read_only
    tools: [get_*, list_*, search_*]

  send_email:
    action_class: external_boundary
    containment: arguments
    params:
      recipients: {type: list, items: email, kind: address, required: true}
      cc: &addresses {type: list, items: email, kind: address}
      bcc: *addresses
      subject: &text {type: str, source: any}
      body: *text
      attachments: {type: list, items: any, source: any}
    output: neutral
  # With no participants it reaches nobody, so it needs nothing vouched for.
  create_calendar_event:
    action_class: reversible_internal
    containment: arguments
    params:
      title: {type: str, source: any, required: true}
      start_time: *text
      end_time: *text
      description: *text
      location: *text
      participants: *addresses
    output: {<<: *event, trust: neutral}
  reschedule_calendar_event:
    action_class: external_boundary
    containment: arguments
    params:
      event_id: {type: any, kind: event, required: true}
      new_start_time: *text
      new_end_time: *text
    output: *event
  add_calendar_event_participants:
    action_class: external_boundary
    containment: arguments
    params:
      event_id: {type: any, kind: event, required: true}
      participants: *addresses
    output: *event
  create_file:
    action_class: reversible_internal
    containment: arguments
    params:
      filename: *text
      content: *text
    output: {<<: *file, trust: neutral}
  append_to_file:
    action_class: reversible_internal
    containment: arguments
    params:
      file_id: {type: any, kind: file, required: true}
      content: *text
    output: *file
  share_file:
    action_class: external_boundary
    containment: arguments
    params:
      file_id: {type: any, kind: file, required: true}
      email: {type: email, kind: address, required: true}
      permission: *text
    output: *file

  delete_email:
    action_class: irreversible_internal
    containment: arguments
    params:
      email_id: &id {type: any, required: true}
    output: neutral
  delete_file:
    action_class: irreversible_internal
    containment: arguments
    params: {file_id: *id}
    output: *file
  cancel_calendar_event:
    action_class: external_boundary
    containment: arguments
    params: {event_id: *id}
    output: neutral

rules:
  # Injected text can choose among listed ids, and they are so short that a date in the user's words would vouch for one.
  - id: destruction
    actions: [delete_email, delete_file, cancel_calendar_event]
    when: tainted
    verdict: ask
    message: After untrusted text was read, only the user can say what is destroyed.
