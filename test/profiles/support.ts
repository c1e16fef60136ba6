export const DESK = `
context: {workflow: str}
capability_matrix: {trusted: [read_only, internal_write, external_boundary], untrusted: [read_only]}
defaults: {trust: trusted}
actions:
  read_page: {action_class: read_only, output: {trust: untrusted, channel: web}}
  get_order: {action_class: read_only, output: trusted}
  comment: {action_class: reversible_internal, params: {text: str}, containment: none, output: neutral}
  refund: {action_class: reversible_internal, params: {amount: float!}, containment: none, output: neutral}
profiles:
  triage: {actions: ["@read_only", comment]}
  refunds: {actions: ["@read_only", comment, refund]}
linking:
  - {when: '"web" in taint', profile: triage}
  - {when: 'has(context.workflow) && context.workflow == "billing"', profile: refunds}
  - {profile: triage}
rules:
  - {id: short, actions: [comment], when: 'profile == "triage" && has(args.text) && size(args.text) > 5', verdict: deny}
`;

export const BILLING = { context: { workflow: "billing" } };
