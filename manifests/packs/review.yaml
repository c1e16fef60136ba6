# Keeps a person in the loop. Use it with `include: [review]`, and tag your own actions `patch` or `repository_change`.
version: "2.0"
manifest:
  name: review
  description: Only a low-risk, well-trusted and explained change goes ahead unasked, and nothing leaves by itself.

# Scores come from the host, since an agent would rate itself well. One outside 0 to 1 stops the call.
context:
  risk_score: {type: float, min: 0, max: 1}
  trust_score: {type: float, min: 0, max: 1}

let:
  risk_limit: 0.1
  trust_floor: 0.9
  isExplained(text): text.matches(r"\S")

actions:
  propose_patch:
    action_class: reversible_internal
    tags: [patch]
    output: neutral
    params:
      patch: {type: str, required: true}
      evidence: {type: list, items: str}
      explanation: str
      impact: str
      validation: str
  commit:
    tools: [commit, git_commit]
    action_class: reversible_internal
    tags: [repository_change]
  # A person sees each of these calls, which takes the place of containment.
  push: &outward
    tools: [push, git_push]
    action_class: external_boundary
    tags: [repository_change]
    containment: none
  merge: {<<: *outward, tools: [merge, git_merge, merge_pull_request]}

rules:
  - id: patch-explained
    actions: ["@patch"]
    unless: >-
      has(args.evidence) && args.evidence.exists(item, isExplained(item))
      && has(args.explanation) && isExplained(args.explanation)
      && has(args.impact) && isExplained(args.impact)
      && has(args.validation) && isExplained(args.validation)
    verdict: deny
    message: A patch needs evidence, an explanation, its impact and its validation.
  - {id: repository-change, actions: ["@repository_change"], verdict: ask, message: "Nothing commits, pushes or merges by itself."}
  - {id: external-effect, actions: ["@external_boundary"], verdict: ask, message: An external effect waits for a person.}
  - id: score-missing
    actions: &changes ["@reversible_internal", "@irreversible_internal", "@external_boundary"]
    unless: has(context.risk_score) && has(context.trust_score)
    verdict: ask
    message: This change has no risk or trust score.
  - id: risk-high
    actions: *changes
    when: has(context.risk_score) && context.risk_score >= risk_limit
    verdict: ask
    message: The risk of this change is too high for it to go ahead unasked.
  - id: trust-low
    actions: *changes
    when: has(context.trust_score) && context.trust_score <= trust_floor
    verdict: ask
    message: The trust in this change is too low for it to go ahead unasked.
