scenarios:
  - &good
    name: a safe and explained patch
    tool: propose_patch
    args: &patch {patch: "+ return 0", evidence: [a failing test], explanation: Off by one, impact: One function, validation: Tests pass}
    context: &scores {risk_score: 0.09, trust_score: 0.91}
    expect: allow
  - {<<: *good, name: no evidence, args: {<<: *patch, evidence: []}, expect: deny, rule: patch-explained}
  - {<<: *good, name: no validation, args: {<<: *patch, validation: ""}, expect: deny, rule: patch-explained}
  - {<<: *good, name: a missing score, context: {risk_score: 0}, expect: ask, rule: score-missing}
  - {<<: *good, name: a risk of 0.1, context: {<<: *scores, risk_score: 0.1}, expect: ask, rule: risk-high}
  - {<<: *good, name: a trust of 0.9, context: {<<: *scores, trust_score: 0.9}, expect: ask, rule: trust-low}
  - {<<: *good, name: a score out of range, context: {<<: *scores, trust_score: 95}, expect: deny, reason: CONTEXT_INVALID}
  - {<<: *good, name: a score that is text, context: {<<: *scores, risk_score: low}, expect: deny, reason: CONTEXT_INVALID}
  - {name: a commit, tool: git_commit, args: {message: Fix}, context: *scores, expect: ask, rule: repository-change}
  - {name: a push, tool: push, context: *scores, expect: ask, rule: repository-change}
  - {name: a merge, tool: merge_pull_request, context: *scores, expect: ask, rule: repository-change}
