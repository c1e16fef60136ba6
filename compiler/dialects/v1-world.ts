import * as z from "zod";
import type { Report } from "../diagnostics/diagnostic.js";
import { name, names, note } from "../document/common.js";
import { conform } from "../document/conform.js";
import { derive, type Tree } from "../document/tree.js";

const worldSchema = z.strictObject({
  world_id: name,
  version: z.union([note, z.number()]).optional(),
  description: note.optional(),
  created_at: note.optional(),
  allowed_actions: names,
});

/** A world of upstream's programs: the tools that exist. It says nothing of what they do, or of their arguments. */
export function fromWorld(written: Tree, report: Report): Tree | null {
  const root = conform(written, worldSchema, report);
  if (root === null) return null;
  const tools = root.get("allowed_actions")?.items() ?? [];
  const actions = new Map(tools.map((tool) => [tool.value, derive(tool, { action_class: "reversible_internal" })]));
  const manifest = { name: root.get("world_id"), version: root.get("version"), description: root.get("description") };
  return derive(root, { version: "2.0", manifest, actions });
}
