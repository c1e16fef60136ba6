# Work moves through intent, task, acceptance, publish gate and evidence. Use it with `include: [contracts]`.
version: "2.0"
manifest:
  name: contracts
  description: Each stage rests on the one before, states only move forward, and risky work needs named roles.

# The host can mark a whole session as critical, whatever the agent declares.
context: &risks
  production_data: bool
  secrets_outside: bool
  legal_concern: bool
  rollback: bool

let:
  high_capabilities: [install_deps, network_access, read_secrets, publish_release]
  isCritical(facts): >-
    has(facts.production_data) && facts.production_data || has(facts.secrets_outside) && facts.secrets_outside
    || has(facts.legal_concern) && facts.legal_concern || has(facts.rollback) && !facts.rollback
  critical: isCritical(args) || isCritical(context)
  exists(id): >-
    id in seen("create_intent", "id") || id in seen("create_task", "id") || id in seen("create_acceptance", "id")
    || id in seen("create_publish_gate", "id") || id in seen("create_evidence", "id")
  follows(next, state): >-
    state in ["", "Draft"] && next != "Draft"
    || state == "Active" && next in ["Frozen", "Published", "Superseded", "Revoked", "Archived"]
    || state == "Frozen" && next in ["Published", "Superseded", "Revoked", "Archived"]
    || state == "Published" && next in ["Superseded", "Revoked", "Archived"]
    || state == "Superseded" && next in ["Revoked", "Archived"]
    || state == "Revoked" && next == "Archived"

actions:
  create_intent: &stage
    action_class: reversible_internal
    tags: [stage, risk_rated]
    output: neutral
    params:
      id: &intent {type: str, required: true, pattern: "IC-[0-9]{3,}"}
      <<: &described
        <<: *risks
        summary: str
        capabilities:
          type: list
          items: {type: str, enum: [read_repo, write_repo, install_deps, network_access, read_secrets, publish_release]}
  create_task:
    <<: *stage
    params: {id: &task {type: str, required: true, pattern: "TS-[0-9]{3,}"}, intent_id: *intent, <<: *described}
  create_acceptance:
    <<: *stage
    params: {id: &acceptance {type: str, required: true, pattern: "AC-[0-9]{3,}"}, task_id: *task, <<: *described}
  create_publish_gate:
    <<: *stage
    params: {id: &gate {type: str, required: true, pattern: "PG-[0-9]{3,}"}, acceptance_id: *acceptance, <<: *described}
  create_evidence:
    <<: *stage
    params: {id: {type: str, required: true, pattern: "EV-[0-9]{3,}"}, publish_gate_id: *gate, <<: *described}
  set_state:
    action_class: reversible_internal
    output: neutral
    params:
      id: {type: str, required: true, pattern: "(IC|TS|AC|PG|EV)-[0-9]{3,}"}
      state: {type: str, required: true, enum: [Draft, Active, Frozen, Published, Superseded, Revoked, Archived]}

  read_repo: {action_class: read_only}
  write_repo: {action_class: reversible_internal, output: neutral}
  # Two people see each of these calls, which takes the place of containment.
  install_deps: &high
    action_class: external_boundary
    tags: [high_risk, risk_rated]
    containment: none
    params: *risks
    extra_params: allow
  network_access: *high
  read_secrets: {<<: *high, action_class: read_only}
  publish_release: *high

counters:
  contract_state: {actions: [set_state], by: args.id, last: args.state}
  publishing: {actions: ["@stage"], when: '"publish_release" in args.capabilities', by: args.id}

rules:
  - {id: contract-id-taken, actions: ["@stage"], when: exists(args.id), verdict: deny, message: A contract with this id exists.}
  - id: task-needs-intent
    actions: [create_task]
    unless: args.intent_id in seen("create_intent", "id")
    verdict: deny
    message: Create the intent first.
  - id: acceptance-needs-task
    actions: [create_acceptance]
    unless: args.task_id in seen("create_task", "id")
    verdict: deny
    message: Create the task first.
  - id: gate-needs-acceptance
    actions: [create_publish_gate]
    unless: args.acceptance_id in seen("create_acceptance", "id")
    verdict: deny
    message: Create the acceptance first.
  - id: evidence-needs-gate
    actions: [create_evidence]
    unless: args.publish_gate_id in seen("create_publish_gate", "id")
    verdict: deny
    message: Create the publish gate first.
  - {id: unknown-contract, actions: [set_state], unless: exists(args.id), verdict: deny, message: No contract has this id.}
  - id: forward-only
    actions: [set_state]
    unless: follows(args.state, counters.contract_state[args.id])
    verdict: deny
    message: A contract starts as Draft, and its state only moves forward.

  - id: critical-risk
    actions: ["@risk_rated"]
    when: critical
    verdict: ask
    approvers: [project_lead, security_reviewer, release_manager]
    message: Production data, secrets sent outside, a legal concern or no rollback makes this critical.
  - id: high-risk
    actions: ["@high_risk"]
    unless: critical
    verdict: ask
    approvers: &two [project_lead, security_reviewer]
    message: This is high-risk work.
  - id: high-risk-contract
    actions: ["@stage"]
    when: args.capabilities.exists(capability, capability in high_capabilities)
    unless: critical
    verdict: ask
    approvers: *two
    message: This contract asks for a high-risk capability.
  # A draft can skip Active, and must not skip this with it.
  - id: publishing-contract
    actions: [set_state]
    when: >-
      counters.publishing[args.id] > 0 && args.state in ["Active", "Frozen", "Published"]
      && counters.contract_state[args.id] in ["", "Draft"]
    verdict: ask
    approvers: [project_lead, release_manager]
    message: This contract publishes a release.
