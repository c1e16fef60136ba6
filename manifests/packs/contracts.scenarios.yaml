scenarios:
  - name: work moves through all five stages
    steps:
      - &intent {tool: create_intent, args: {id: IC-001, capabilities: [read_repo, write_repo]}, expect: allow}
      - {tool: create_task, args: {id: TS-001, intent_id: IC-001}, expect: allow}
      - {tool: read_repo, args: {path: README.md}, output: Hello, expect: allow}
      - {tool: write_repo, args: {path: README.md, content: Hi}, expect: allow}
      - {tool: create_acceptance, args: {id: AC-001, task_id: TS-001}, expect: allow}
      - {tool: create_publish_gate, args: {id: PG-001, acceptance_id: AC-001}, expect: allow}
      - {tool: create_evidence, args: {id: EV-1234, publish_gate_id: PG-001}, expect: allow}
  - {name: an id has three digits, tool: create_intent, args: {id: IC-01}, expect: deny, reason: SCHEMA_CONSTRAINT_VIOLATION}
  - name: no stage is skipped
    steps:
      - {tool: create_task, args: {id: TS-001, intent_id: IC-001}, expect: deny, rule: task-needs-intent}
      - {tool: create_acceptance, args: {id: AC-001, task_id: TS-001}, expect: deny, rule: acceptance-needs-task}
      - {tool: create_publish_gate, args: {id: PG-001, acceptance_id: AC-001}, expect: deny, rule: gate-needs-acceptance}
      - {tool: create_evidence, args: {id: EV-001, publish_gate_id: PG-001}, expect: deny, rule: evidence-needs-gate}
      - {tool: set_state, args: {id: TS-001, state: Active}, expect: deny, rule: unknown-contract}
  - name: states only move forward
    steps:
      - *intent
      - {tool: set_state, args: {id: IC-001, state: Active}, expect: allow}
      - {tool: set_state, args: {id: IC-001, state: Published}, expect: allow}
      - {tool: set_state, args: {id: IC-001, state: Frozen}, expect: deny, rule: forward-only}
      - {tool: create_intent, args: {id: IC-001}, expect: deny, rule: contract-id-taken}
      - {tool: set_state, args: {id: IC-001, state: Archived}, expect: allow}
      - {tool: set_state, args: {id: IC-001, state: Revoked}, expect: deny, rule: forward-only}
  - {name: installing is high, tool: install_deps, args: {package: left-pad}, expect: ask, rule: high-risk}
  - {name: so is asking to, tool: create_intent, args: {id: IC-002, capabilities: [read_secrets]}, expect: ask, rule: high-risk-contract}
  - {name: no rollback is critical, tool: publish_release, args: {rollback: false}, expect: ask, rule: critical-risk}
  - {name: a legal concern is critical, tool: create_intent, args: {id: IC-003, legal_concern: true}, expect: ask, rule: critical-risk}
  - name: the host's word counts over the agent's
    tool: network_access
    args: {production_data: false}
    context: {production_data: true}
    expect: ask
    rule: critical-risk
  - name: activating a contract that publishes asks
    steps:
      - {tool: create_intent, args: {id: IC-004, capabilities: [publish_release]}, expect: ask, approved: true}
      - {tool: set_state, args: {id: IC-004, state: Published}, expect: ask, rule: publishing-contract}
      - {tool: set_state, args: {id: IC-004, state: Active}, expect: ask, rule: publishing-contract, approved: true}
      - {tool: set_state, args: {id: IC-004, state: Published}, expect: allow}
