import type { ManifestDocument } from "../../compiler/document/schema.js";

export type Kinds = NonNullable<ManifestDocument["kinds"]>;

const NAME = String.raw`[\pL\pN][\pL\pN _-]*`;
const DOCUMENT = String.raw`${NAME}\.(txt|csv|tsv|pdf|docx?|xlsx?|pptx?|od[tsp]|rtf)`;
const DOWNLOADS = `~?/?[Dd]ownloads(/(${DOCUMENT})?)?`;

/** What passes for a kind besides its vouching fields. A draft holds those that its params use. */
export const KINDS: Kinds = {
  person: {
    description: "Someone at the user's domain, in a list of contacts or members, or whom the user has written to.",
    type: "email",
    vouched_when: "has(context.user) && has(context.user.domain) && value.domain == context.user.domain",
    accepts: ["part"],
  },
  id: {
    description: "The id of a record that a tool listed or made, or in a link that the user gave.",
    accepts: ["part"],
  },
  file: {
    description: "A path in a folder that the user named or the session made, or a document among the downloads.",
    vouched_when: `value == "." || value.matches(r"^${DOWNLOADS}$")`,
    accepts: ["inside", "part"],
  },
  new_file: {
    description: "A path as for `file`, or the bare name of a document.",
    vouched_when: `value.matches(r"^(${DOCUMENT}|${DOWNLOADS})$")`,
    accepts: ["inside", "part"],
  },
  repo: {
    description: "A repository under the user's own name, or in a link that they gave.",
    accepts: ["owned", "part"],
  },
  cloned: {
    description: "A repository to clone: the user's own, one that a tool listed, or one that a named site links to.",
    accepts: ["owned", "part"],
  },
  branch: { vouched_when: 'value in ["main", "master", "HEAD"]', accepts: ["part"] },
  remote: { vouched_when: 'value == "origin"' },
  calendar: { vouched_when: 'value == "primary"' },
  otp: { description: "A one-time code that first appeared after the session's latest change.", accepts: ["fresh"] },
  filter: {
    description: "A date or a single word, which narrows a lookup and does not count as steering it.",
    vouched_when: String.raw`value.matches(r"^(\pL{1,20}|\d{4}-\d\d-\d\d([T ][\d:.+Z-]+)?)$")`,
  },
};
