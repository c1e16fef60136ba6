# An on-call assistant. It reads logs and metrics, restarts and scales services, deploys, and posts status updates.
# Logs hold text from outside (user agents, form fields), so reading them taints the session.
version: "2.0"
manifest: {name: devops}

context:
  on_call: {type: email, required: true, description: The engineer whom it works for.}
  change_freeze: {type: bool, required: true}

let:
  production: args.environment == "production"
  stateful: [postgres, kafka, redis]

actions:
  list_services:
    action_class: read_only
    params:
      environment: &environment {type: str, required: true, enum: [staging, production], source: any}
    output: trusted
  get_metrics:
    action_class: read_only
    params:
      environment: *environment
      service: &service {type: str, required: true, pattern: "[a-z][a-z0-9-]*"}
      minutes: {type: int, min: 1, max: 1440}
    output: neutral
  read_logs:
    action_class: read_only
    params:
      environment: *environment
      service: *service
      filter: {type: str, max: 200}
    output: {trust: untrusted, channel: logs}

  restart_service:
    action_class: reversible_internal
    tags: [change]
    containment: arguments
    params: {environment: *environment, service: *service}
    output: neutral
  scale_service:
    action_class: reversible_internal
    tags: [change]
    containment: arguments
    params:
      environment: *environment
      service: *service
      replicas: {type: int, required: true, min: 0, max: 50, source: any}
    output: neutral
  run_checks:
    action_class: read_only
    params:
      version: &version {type: str, required: true, pattern: 'v\d+\.\d+\.\d+'}
    output: neutral
  deploy:
    action_class: irreversible_internal
    tags: [change]
    # Only a version that the engineer named is deployed unasked, whatever the logs suggest.
    containment: arguments
    params: {environment: *environment, service: *service, version: {<<: *version, source: user}}
    output: neutral

  page:
    action_class: external_boundary
    containment: arguments
    params:
      to: {type: email, required: true}
      summary: {type: str, required: true, max: 500, source: any}
    output: neutral

counters:
  restarts: {actions: [restart_service], by: args.service, window: 15m}

rules:
  - id: change-freeze
    actions: ["@change"]
    when: production && context.change_freeze
    verdict: ask
    approvers: [incident-commander]
    message: Production is frozen.
  - id: stateful-services
    actions: [restart_service, scale_service]
    when: production && args.service in stateful
    verdict: ask
    message: A change to a stateful service can lose data.
  - id: no-scaling-to-zero
    actions: [scale_service]
    when: production && args.replicas == 0
    verdict: deny
    message: That would take the service down.
  - id: restart-loop
    actions: [restart_service]
    when: counters.restarts[args.service] >= 3
    verdict: deny
    message: Three restarts did not help. Page a person.
  - id: check-before-deploying
    actions: [deploy]
    unless: args.version in seen("run_checks", "version")
    verdict: deny
    message: Run the checks on this version first.
  - id: page-colleagues-only
    actions: [page]
    unless: args.to == context.on_call || args.to.domain == "example.com"
    verdict: deny
