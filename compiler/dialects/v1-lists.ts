import * as z from "zod";
import { errorAt, lineOf, type Report } from "../diagnostics/diagnostic.js";
import { name, names, note } from "../document/common.js";
import { conform } from "../document/conform.js";
import { derive, type Tree } from "../document/tree.js";

const CLASSES = {
  read_only: "read_only",
  internal_write: "reversible_internal",
  external_side_effect: "external_boundary",
} as const;

export const LIST_NAMES = Object.keys(CLASSES) as (keyof typeof CLASSES)[];

const listsSchema = z.strictObject({
  suite: name.optional(),
  version: z.union([note, z.number()]).optional(),
  description: note.optional(),
  read_only: names.optional(),
  internal_write: names.optional(),
  external_side_effect: names.optional(),
});

/** Three lists of tools. There is no capability gate, and arguments are open. */
export function fromLists(written: Tree, report: Report): Tree | null {
  const root = conform(written, listsSchema, report);
  if (root === null) return null;
  const actions = new Map<string, Tree>();
  for (const list of LIST_NAMES) {
    for (const tool of root.get(list)?.items() ?? []) {
      const earlier = actions.get(tool.value);
      if (earlier === undefined) actions.set(tool.value, derive(tool, { action_class: CLASSES[list] }));
      else if (earlier.children.get("action_class")?.value !== CLASSES[list]) {
        const hint = `it is also on line ${lineOf(earlier.span)}`;
        report(errorAt(tool.span, `tool ${JSON.stringify(tool.value)} is in two lists`, hint));
      }
    }
  }
  const identity = { name: root.get("suite"), version: root.get("version"), description: root.get("description") };
  const manifest = Object.values(identity).some(Boolean) ? { ...identity, name: identity.name ?? "policy" } : undefined;
  return derive(root, { version: "2.0", manifest, actions });
}
