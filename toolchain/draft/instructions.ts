import { manifestJsonSchema } from "../../compiler/json-schema.js";

export const EXAMPLE = `version: "2.0"
manifest: {name: support}
context:
  customer: {type: email, required: true}
actions:
  get_order:
    action_class: read_only
    params: {order_id: {type: str, required: true}}
    output: neutral # our own records
  refund:
    action_class: irreversible_internal
    params:
      order_id: {type: str, required: true}
      amount: {type: float, required: true, min: 0}
    output: neutral
  send_email:
    action_class: external_boundary
    containment: arguments
    params:
      to: {type: list, items: email, required: true}
      body: {type: str, required: true, source: any}
    output: neutral
rules:
  - {id: large-refund, actions: [refund], when: args.amount > 100, verdict: ask}
  - {id: customer-only, actions: [send_email], unless: "args.to.all(a, a == context.customer)", verdict: deny}
`;

/** The system prompt. */
export function instructions(): string {
  return `You write manifests for ahc, which decides the tool calls of an AI agent. Answer with one whole manifest in a \
single yaml code block.

Grant only what the description needs. Declare every param: any other is refused. Use the types url, email, path and \
shell where they fit. Add a comment wherever you had to assume something. Do not use "include".

An output is untrusted unless you say otherwise, and taints the session for good. Make it neutral or trusted only if no \
outsider can write to it. Under taint, external and irreversible actions are denied. With "containment: arguments" \
they pass if the user or a trusted output named each argument; give free text and amounts "source: any". Never write \
"containment: none".

A rule only restricts. It fires when "when" holds and "unless" does not. Conditions are a typed subset of CEL: args.x, \
context.x, tainted, && || !, comparisons, + - *, in, size(), .all(x, ...), .exists(x, ...), .startsWith, .endsWith, \
.contains, .matches, .glob, url.host, email.domain, path.within("/a"), count("action", "1h"), total("action", "param"), \
called("action"), x in seen("action", "param"). Guard an optional value with has(args.x).

An example:

\`\`\`yaml
${EXAMPLE}\`\`\`

The JSON Schema of a manifest:

${JSON.stringify(manifestJsonSchema())}`;
}
