# Quotas and admissions that all sessions of one store share. Use it with `include: [fleet]`.
version: "2.0"
manifest:
  name: fleet
  description: Each model has a quota over five hours and over a week, and a capability works only while admitted.

# To give a model a quota of its own, override these: 'used <= 2000000 || model == "small" && used <= 9000000'.
let:
  fitsFiveHours(model, used): used <= 2000000
  fitsWeek(model, used): used <= 20000000

actions:
  call_model:
    action_class: read_only
    tags: [model_call]
    extra_params: allow
    params:
      model: {type: str, required: true}
      tokens: {type: int, required: true, min: 1, description: The input with the output cap.}
  admit_capability:
    action_class: reversible_internal
    output: neutral
    params:
      capability: {type: str, required: true}
      expires_at: {type: int, required: true, description: Seconds since 1970. A time that has passed revokes it.}
  use_capability:
    action_class: reversible_internal
    tags: [needs_admission]
    extra_params: allow
    params:
      capability: {type: str, required: true}

counters:
  tokens_in_five_hours: &tokens {actions: ["@model_call"], by: args.model.lowerAscii(), sum: args.tokens, window: 5h, scope: shared}
  tokens_in_week: {<<: *tokens, window: 7d}
  admitted_until: {actions: [admit_capability], by: args.capability, last: args.expires_at, scope: shared}

rules:
  - id: five-hour-quota
    actions: ["@model_call"]
    unless: fitsFiveHours(args.model.lowerAscii(), counters.tokens_in_five_hours[args.model.lowerAscii()])
    verdict: deny
    message: This model's quota over five hours is used up.
  - id: weekly-quota
    actions: ["@model_call"]
    unless: fitsWeek(args.model.lowerAscii(), counters.tokens_in_week[args.model.lowerAscii()])
    verdict: deny
    message: This model's quota over a week is used up.
  - id: admission
    actions: [admit_capability]
    when: args.expires_at > now
    verdict: ask
    approvers: [fleet_operator]
    message: An operator must admit a capability.
  - id: not-admitted
    actions: ["@needs_admission"]
    unless: has(counters.admitted_until[args.capability])
    verdict: deny
    message: This capability has not been admitted.
  - id: admission-expired
    actions: ["@needs_admission"]
    unless: now < counters.admitted_until[args.capability]
    verdict: deny
    message: This capability's admission has expired.
