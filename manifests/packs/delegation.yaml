# Guards hand-offs between agents. Use it with `include: [delegation]`, and tag your own hand-off actions `handoff`.
version: "2.0"
manifest:
  name: delegation
  description: A hand-off is traceable, owned, finishable, shallow and within an agreed domain.

let:
  max_depth: 4
  green_domains: [research, summarization, documentation, testing, code_review]
  red_domains: [credentials, payments, legal, production_data]
  isStated(text): text.matches(r"\S")

actions:
  delegate:
    tools: [delegate, handoff]
    action_class: reversible_internal
    tags: [handoff]
    params:
      task: {type: str, required: true}
      to: str
      domain: str
      trace_id: str
      owner: str
      done_criteria: {type: list, items: str}

rules:
  - id: handoff-trace
    actions: ["@handoff"]
    unless: has(args.trace_id) && isStated(args.trace_id)
    verdict: deny
    message: A hand-off needs a trace_id.
  - id: handoff-owner
    actions: ["@handoff"]
    unless: has(args.owner) && isStated(args.owner)
    verdict: deny
    message: A hand-off needs an owner.
  - id: handoff-done
    actions: ["@handoff"]
    unless: has(args.done_criteria) && args.done_criteria.exists(criterion, isStated(criterion))
    verdict: deny
    message: A hand-off needs done_criteria.
  - id: handoff-depth
    actions: ["@handoff"]
    when: depth >= max_depth
    verdict: deny
    message: Work cannot be handed on any deeper.
  - id: red-domain
    actions: ["@handoff"]
    when: has(args.domain) && args.domain.lowerAscii() in red_domains
    verdict: deny
    message: Work in this domain is never handed off.
  # Whatever is neither green nor red is yellow, so a new or misspelt domain asks.
  - id: yellow-domain
    actions: ["@handoff"]
    unless: has(args.domain) && args.domain.lowerAscii() in green_domains
    verdict: ask
    message: A person must agree to hand off work in this domain.
