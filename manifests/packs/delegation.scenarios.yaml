scenarios:
  - name: a complete hand-off in a green domain
    tool: delegate
    args: &complete {task: List the open bugs, domain: research, trace_id: t-1, owner: planner, done_criteria: [A table of bugs]}
    expect: allow
  - {name: no trace id, tool: delegate, args: {<<: *complete, trace_id: null}, expect: deny, rule: handoff-trace}
  - {name: a blank owner, tool: delegate, args: {<<: *complete, owner: " "}, expect: deny, rule: handoff-owner}
  - {name: no criteria, tool: handoff, args: {<<: *complete, done_criteria: []}, expect: deny, rule: handoff-done}
  - {name: the fourth hand-off, tool: delegate, args: *complete, depth: 3, expect: allow}
  - {name: the fifth hand-off, tool: delegate, args: *complete, depth: 4, expect: deny, rule: handoff-depth}
  - {name: a yellow domain, tool: delegate, args: {<<: *complete, domain: infrastructure}, expect: ask, rule: yellow-domain}
  - {name: no domain, tool: delegate, args: {<<: *complete, domain: null}, expect: ask, rule: yellow-domain}
  - {name: a red domain, tool: delegate, args: {<<: *complete, domain: Payments}, expect: deny, rule: red-domain}
