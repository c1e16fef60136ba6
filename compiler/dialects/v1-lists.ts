import * as z from "zod";
import type { Dict } from "../../ir/data.js";
import { errorAt, lineOf, type Report } from "../diagnostics/diagnostic.js";
import { name, names, note, ownVersion } from "../document/common.js";
import { derive, type Tree } from "../document/tree.js";

// The two dialects that only list tools.

const CLASSES = {
  read_only: "read_only",
  internal_write: "reversible_internal",
  external_side_effect: "external_boundary",
} as const;

export const LIST_NAMES = Object.keys(CLASSES) as (keyof typeof CLASSES)[];

export const listsSchema = z.strictObject({
  suite: name.optional(),
  version: ownVersion,
  description: note.optional(),
  read_only: names.optional(),
  internal_write: names.optional(),
  external_side_effect: names.optional(),
});

/** Three lists of tools. There is no capability gate, and arguments are open. */
export function fromLists(root: Tree<z.infer<typeof listsSchema>>, report: Report): Dict {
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
  return { manifest, actions };
}

export const worldSchema = z.strictObject({
  world_id: name,
  version: ownVersion,
  description: note.optional(),
  created_at: note.optional(),
  allowed_actions: names,
});

/** A world of upstream's programs: the tools that exist. It says nothing of what they do, or of their arguments. */
export function fromWorld(root: Tree<z.infer<typeof worldSchema>>): Dict {
  const tools = root.get("allowed_actions")?.items() ?? [];
  const actions = new Map(tools.map((tool) => [tool.value, derive(tool, { action_class: "reversible_internal" })]));
  const manifest = { name: root.get("world_id"), version: root.get("version"), description: root.get("description") };
  return { manifest, actions };
}
