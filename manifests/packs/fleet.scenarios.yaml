scenarios:
  - name: each model has its own quota over five hours
    steps:
      - {tool: call_model, args: &full {model: large, tokens: 2000000}, at: "2030-01-01T00:00:00Z", expect: allow}
      - {tool: call_model, args: {model: LARGE, tokens: 1}, at: "2030-01-01T04:59:00Z", expect: deny, rule: five-hour-quota}
      - {tool: call_model, args: {model: small, tokens: 1}, expect: allow}
      - {tool: call_model, args: *full, at: "2030-01-01T05:01:00Z", expect: allow}
  - name: the week's quota runs out too
    steps:
      - {tool: call_model, args: *full, at: "2030-01-01T00:00:00Z", expect: allow}
      - {tool: call_model, args: *full, at: "2030-01-01T12:00:00Z", expect: allow}
      - {tool: call_model, args: *full, at: "2030-01-02T00:00:00Z", expect: allow}
      - {tool: call_model, args: *full, at: "2030-01-02T12:00:00Z", expect: allow}
      - {tool: call_model, args: *full, at: "2030-01-03T00:00:00Z", expect: allow}
      - {tool: call_model, args: *full, at: "2030-01-03T12:00:00Z", expect: allow}
      - {tool: call_model, args: *full, at: "2030-01-04T00:00:00Z", expect: allow}
      - {tool: call_model, args: *full, at: "2030-01-04T12:00:00Z", expect: allow}
      - {tool: call_model, args: *full, at: "2030-01-05T00:00:00Z", expect: allow}
      - {tool: call_model, args: *full, at: "2030-01-05T12:00:00Z", expect: allow}
      - {tool: call_model, args: *full, at: "2030-01-07T00:00:00Z", expect: deny, rule: weekly-quota}
      - {tool: call_model, args: *full, at: "2030-01-08T00:01:00Z", expect: allow}
  - name: a capability works once admitted, and until it expires
    steps:
      - {tool: use_capability, args: &deploy {capability: deploy}, at: 1893456000, expect: deny, rule: not-admitted}
      - {tool: admit_capability, args: &admission {capability: deploy, expires_at: 1893459600}, expect: ask, rule: admission}
      - {tool: use_capability, args: *deploy, expect: deny, rule: not-admitted}
      - {tool: admit_capability, args: *admission, expect: ask, approved: true}
      - {tool: use_capability, args: *deploy, expect: allow}
      - {tool: use_capability, args: {capability: billing}, expect: deny, rule: not-admitted}
      - {tool: use_capability, args: *deploy, at: 1893459600, expect: deny, rule: admission-expired}
