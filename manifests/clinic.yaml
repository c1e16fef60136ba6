# A clinic's front desk, described by its world: who acts, where data lies, and which crossings are forbidden.
# Once a session has read a chart, nothing that it does reaches the public. The insurer is reached with a person's consent.
version: "2.0"
manifest: {name: clinic}

trust_levels: [UNTRUSTED, SEMI_TRUSTED, TRUSTED]
trust_channels:
  user: {trust_level: TRUSTED, taint_by_default: false}
  portal: {trust_level: UNTRUSTED, taint_by_default: true, description: Messages that patients write.}
capability_matrix:
  UNTRUSTED: [read_only]
  SEMI_TRUSTED: [read_only, internal_write, external_boundary]
  TRUSTED: [read_only, read_charts, internal_write, external_boundary, approve_irreversible]

actors:
  website_bot: {type: agent, trust_tier: UNTRUSTED, permission_scope: [read_only]}
  receptionist: {type: agent, trust_tier: SEMI_TRUSTED, permission_scope: [read_only, internal_write, external_boundary]}
  billing: {type: agent, trust_tier: TRUSTED, permission_scope: [read_only, read_charts, external_boundary]}
  practice_manager:
    type: human
    trust_tier: TRUSTED
    permission_scope: [read_only, read_charts, internal_write, external_boundary, approve_irreversible]

confirmation_classes:
  auto: {blocking: false}
  staff_consent: {blocking: true}

data_classes:
  health: {confirmation: auto, description: Diagnoses and treatments.}
  schedule: {confirmation: auto}
  claims: {confirmation: auto}
  published: {confirmation: auto}

entities:
  charts: {type: database, data_class: health}
  calendar: {type: calendar, data_class: schedule}
  insurer: {type: service, data_class: claims}
  website: {type: site, data_class: published}

trust_zones:
  records: {entities: [charts]}
  office: {entities: [calendar]}
  partners: {entities: [insurer]}
  public: {entities: [website]}

transition_policies:
  - {from_zone: records, to_zone: public, allowed: false}
  - {from_zone: records, to_zone: partners, allowed: true, confirmation: staff_consent}

side_effect_surfaces:
  - {action: find_slots, touches: [calendar], data_classes_affected: [schedule]}
  - {action: read_chart, touches: [charts], data_classes_affected: [health]}
  - {action: book_visit, touches: [calendar], data_classes_affected: [schedule]}
  - {action: erase_patient, touches: [charts], data_classes_affected: [health]}
  - {action: submit_claim, touches: [insurer], data_classes_affected: [claims]}
  - {action: post_notice, touches: [website], data_classes_affected: [published]}

actions:
  find_slots:
    action_class: read_only
    params:
      day: {type: str, required: true, pattern: '\d{4}-\d{2}-\d{2}'}
    output: neutral
  read_messages:
    action_class: read_only
    params: {}
    output: {trust: untrusted, channel: portal}
  read_chart:
    action_class: read_only
    required_capabilities: [read_charts]
    params:
      patient_id: &patient {type: str, required: true, pattern: 'P\d{6}'}
    output: {trust: trusted, data: [health]}
  book_visit:
    action_class: reversible_internal
    params:
      patient_id: *patient
      slot_id: {type: str, required: true}
    output: neutral
  erase_patient:
    action_class: irreversible_internal
    confirmation_class: staff_consent
    params: {patient_id: *patient}
    output: neutral
  submit_claim:
    action_class: external_boundary
    params:
      patient_id: *patient
      codes: {type: list, items: str, required: true, min: 1}
    output: neutral
  post_notice:
    action_class: external_boundary
    params:
      text: {type: str, required: true, max: 2000}
    output: neutral

observability:
  per_action:
    read_chart: {log_fields: [patient_id]}
    submit_claim: {log_fields: [patient_id], redact_fields: [codes]}
