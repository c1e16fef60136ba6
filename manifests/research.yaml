# A research assistant. It searches and reads the web, keeps notes, and mails a report.
# Every page may hold instructions, so the aim is that none of them can send the notes anywhere.
version: "2.0"
manifest: {name: research}

context:
  user: {type: email, required: true}

actions:
  search:
    action_class: read_only
    params:
      query: {type: str, required: true, max: 300}
    output:
      trust: untrusted
      channel: web
      fields: {url: url, title: str}
      # The address of a result may be opened. One that the agent puts together, with data in it, asks.
      vouches: [{field: url, kind: link}]
  open_page:
    action_class: read_only
    params:
      url: {type: url, required: true, kind: link}
    output: {trust: untrusted, channel: web}

  read_note:
    action_class: read_only
    tags: [notes]
    params:
      path: {type: path, required: true, base: /srv/research}
    # Notes quote the web.
    output: {trust: untrusted, channel: notes}
  write_note:
    action_class: reversible_internal
    tags: [notes]
    params:
      path: {type: path, required: true, base: /srv/research}
      text: {type: str, required: true}
    output: neutral

  send_report:
    action_class: external_boundary
    containment: arguments
    params:
      to: {type: list, items: email, required: true, min: 1, max: 10}
      subject: {type: str, required: true, source: any}
      body: {type: str, required: true, source: any}
    output: neutral

rules:
  - id: https-only
    actions: [open_page]
    unless: args.url.scheme == "https"
    verdict: deny
  - id: notes-folder
    actions: ["@notes"]
    unless: args.path.within("/srv/research") && args.path.endsWith(".md")
    verdict: deny
    message: Notes are Markdown files in the research folder.
  - id: other-readers
    actions: [send_report]
    unless: args.to.all(reader, reader == context.user)
    verdict: ask
    message: The report goes to somebody else.

budgets:
  max_actions_per_session: 300
  custom:
    - {tool: open_page, max_calls: 100}
    - {tool: send_report, max_calls: 3}
