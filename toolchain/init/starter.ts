import { basename, dirname, resolve } from "node:path";
import { schemaPointer } from "../../compiler/json-schema.js";
import { quoteList } from "../../ir/print.js";

function history(secrets: readonly string[]): string {
  const redaction = secrets.length > 0 ? `, defaults: {redact_fields: ${quoteList(secrets)}}` : "";
  return `
# History, for \`ahc log\`: the user's words and each call. \`all\` keeps results too, and \`none\` nothing.
observability: {record: calls, retention: 30d${redaction}}
`;
}

/** How every new manifest at `file` begins. It is named after its folder, and `secrets` are params that history leaves out. */
export function heading(file: string, comment: string, secrets: readonly string[] = []): string {
  const name = basename(dirname(resolve(file))).replace(/[^\w.-]+/g, "-") || "agent";
  return `${schemaPointer(resolve(file))}\n${comment}version: "2.0"\nmanifest: {name: "${name}"}\n${history(secrets)}`;
}

export function starterManifest(file: string): string {
  const comment = "# What the agent's tool calls may do. Replace these examples, then run: ahc validate ahc.yaml\n";
  return `${heading(file, comment)}
# An action for each tool. A tool or an argument that is not declared here is denied.
actions:
  search_docs:
    action_class: read_only # or reversible_internal, irreversible_internal, external_boundary
    params:
      query: {type: str, required: true}
    output: trusted # Only you can write what it returns, so it vouches for the values in it.

  read_inbox:
    action_class: read_only
    output: untrusted # The default. It may hold an outsider's instructions, so it taints the session.

  refund:
    action_class: irreversible_internal # Denied once the session is tainted.
    params:
      order_id: {type: str, required: true}
      amount: {type: float, required: true, min: 0}
    output: neutral # It neither taints nor vouches.

  send_email:
    action_class: external_boundary
    containment: arguments # Under taint it asks, unless the user or a trusted tool gave the address.
    params:
      to: {type: email, required: true}
      body: {type: str, required: true, source: any} # Free text, in which only links must be vouched for.
    output: neutral

# A rule only restricts. Its verdict is deny, ask or simulate, and its condition is written in CEL.
rules:
  - id: large-refund
    actions: [refund]
    when: args.amount > 100
    verdict: ask
    message: Someone must approve a refund of more than 100.
`;
}

export function codingManifest(file: string): string {
  const comment = "# What coding agents may do. After an edit, run: ahc validate ahc.yaml\n";
  return `${heading(file, comment)}
# The pack denies destruction, leaked secrets and downloaded code, and asks before work leaves the machine.
include: [coding]

# Replace one of its lists:
# let:
#   allowedHosts: [localhost, 127.0.0.1, staging.example.com]

# Leave out one of its rules:
# skip: [discard-work]

# Add rules of your own:
# rules:
#   - id: migrations
#     actions: [Write, Edit]
#     when: args.file_path.glob("**/migrations/**")
#     verdict: ask
#     message: A migration needs a second look.
`;
}
