import * as z from "zod";
import type { Report } from "../diagnostics/diagnostic.js";
import { note } from "../document/common.js";
import { conform } from "../document/conform.js";
import { derive, type Tree } from "../document/tree.js";
import { ANY_TOOL, convertRules, provenanceRule, tracedBy } from "./provenance-rules.js";

const provenanceSchema = z.strictObject({
  version: z.union([note, z.number()]).optional(),
  rules: z.array(provenanceRule),
});

/** Rules on where arguments came from. The tools are those that they name, and taint alone stops nothing. */
export function fromProvenance(written: Tree, report: Report): Tree | null {
  const root = conform(written, provenanceSchema, report);
  if (root === null) return null;
  const rules = root.at("rules").items();
  const tools = new Map<string, Tree>();
  for (const rule of rules) if (!tools.has(rule.value.tool)) tools.set(rule.value.tool, rule.at("tool"));
  const actions = [...tools].map(([tool, place]): [string, Tree] => [
    tool,
    // The dialect does not say what a tool does, so it gets the most cautious class.
    derive(place, {
      action_class: "external_boundary",
      tools: tool === ANY_TOOL ? [tool] : undefined,
      containment: "none",
      ...tracedBy(tool, rules),
    }),
  ]);
  const converted = convertRules(rules, tools);
  return derive(root, {
    version: "2.0",
    manifest: root.get("version") && { name: "policy", version: root.get("version") },
    actions: new Map(actions),
    rules: converted.length > 0 ? converted : undefined,
  });
}
