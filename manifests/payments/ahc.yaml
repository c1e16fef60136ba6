# A rule that needs recursion. A page names a supplier, a trusted directory turns the name into an id, and a second
# lookup turns the id into an account. The account never stood in the page, and the page still chose it.
version: "2.0"
manifest: {name: payments}
actions:
  read_page: {action_class: read_only, output: {channel: web}}
  look_up: {action_class: read_only, params: {query: str}, output: trusted}
  pay:
    action_class: external_boundary
    containment: none
    params: {account: str!}
    output: neutral
rules:
  - {id: chosen-by-the-web, actions: [pay], when: 'derivesFrom(args.account, "web")', verdict: deny}
