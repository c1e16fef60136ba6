import * as z from "zod";
import { type Dict, isDict } from "../../ir/data.js";
import { errorAt, type Report } from "../diagnostics/diagnostic.js";
import { name, named, names, note, ownVersion } from "../document/common.js";
import { amend, derive, listAt, type Tree } from "../document/tree.js";
import { alwaysAsks, convertRules, provenanceRule, tracedBy } from "./v1-provenance.js";

const anything = z.unknown().optional();

const actionSchema = z.strictObject({
  type: name.optional(),
  requires: names.optional(),
  approval_required: z.boolean().optional(),
  description: note.optional(),
});
type RuntimeAction = z.infer<typeof actionSchema>;

export const runtimeSchema = z.strictObject({
  version: ownVersion,
  name: name.optional(),
  description: note.optional(),
  metadata: named(z.unknown()),
  actions: z.record(name, actionSchema),
  trust: named(name),
  trust_channels: named(name),
  capabilities: z.record(name, names),
  taint_rules: z
    .array(z.strictObject({ taint: z.literal("tainted"), action_type: name, reason: note.optional() }))
    .optional(),
  provenance_rules: z.array(provenanceRule).optional(),
  economic: anything,
  explicit_rules: named(z.unknown()),
  invariants: anything,
  calibration_constraints: anything,
  simulation_bindings: anything,
});
type RuntimeDialect = z.infer<typeof runtimeSchema>;

/** Among the levels of `capabilities`, this one is what a tainted session is left with. */
const TAINTED = "tainted";
const UNENFORCED = ["metadata", "taint_rules", "invariants", "calibration_constraints", "simulation_bindings"] as const;

const needsOf = ({ type, requires = [] }: RuntimeAction): string[] => (type ? [type, ...requires] : requires);

function classOf(needs: readonly string[]): string {
  if (needs.length === 0 || needs.some((need) => need.startsWith("external"))) return "external_boundary";
  return needs.every((need) => need === "read") ? "read_only" : "reversible_internal";
}

function convertAction(tool: string, action: Tree<RuntimeAction>, root: Tree<RuntimeDialect>, report: Report): Tree {
  const { type, requires, approval_required: needsApproval } = action.value;
  if (!type && !requires) report(errorAt(action.keySpan, `${JSON.stringify(tool)} needs "type" or "requires"`));
  const { capabilities, taint_rules: taintRules = [] } = root.value;
  const needs = needsOf(action.value);
  const rules = root.get("provenance_rules")?.items();
  const isContained =
    taintRules.some((rule) => rule.action_type === type) ||
    needs.some((need) => capabilities[TAINTED]?.includes(need) === false);
  return derive(action, {
    action_class: classOf(needs),
    description: action.get("description"),
    required_capabilities: needs,
    // A rule that asks about every call is that approval already.
    requires_approval: needsApproval && alwaysAsks(tool, rules ?? []) ? undefined : action.get("approval_required"),
    containment: isContained ? "session" : "none",
    ...(rules && tracedBy(tool, rules)),
  });
}

/** Lowest first: `untrusted`, the others by how much they may do, and `trusted`. */
function levelsOf({ capabilities, trust, trust_channels: channels }: RuntimeDialect): string[] {
  const given = [...Object.keys(capabilities), ...Object.values({ ...trust, ...channels })];
  const between = new Set(given.filter((level) => ![TAINTED, "untrusted", "trusted"].includes(level)));
  const reach = (level: string): number => capabilities[level]?.length ?? 0;
  return ["untrusted", ...[...between].sort((left, right) => reach(left) - reach(right)), "trusted"];
}

/** A policy's `action` says what follows when its budget is passed, which v2 settles by what still fits. */
function convertEconomic(economic: Tree): Tree {
  const policies = economic.children.get("policies");
  if (!Array.isArray(policies?.value)) return economic;
  const plain = (policy: Tree): Tree => (isDict(policy.value) ? amend(policy, { action: undefined }) : policy);
  return amend(economic, { policies: listAt(policies, policies.items().map(plain)) });
}

/** Actions as a mapping, each with a type or the capabilities that it requires. Arguments are open. */
export function fromRuntime(root: Tree<RuntimeDialect>, report: Report): Dict {
  for (const [, { keySpan }] of root.get("explicit_rules")?.entries() ?? [])
    report(errorAt(keySpan, '"explicit_rules" cannot be enforced', "remove them, migrate, and write them as `rules`"));
  const actions = new Map(root.at("actions").entries());
  const channels = [root.get("trust"), root.get("trust_channels")].flatMap((section) => section?.entries() ?? []);
  const metadata = UNENFORCED.flatMap((key) => (root.get(key) ? [[key, root.get(key)] as const] : []));
  const [provenanceRules, economic] = [root.get("provenance_rules"), root.get("economic")];
  return {
    manifest: {
      name: root.get("name") ?? String(root.value.metadata?.workflow_id ?? "policy"),
      version: root.get("version"),
      description: root.get("description"),
      metadata: metadata.length > 0 ? new Map(metadata) : undefined,
    },
    actions: derive(
      root.at("actions"),
      new Map([...actions].map(([tool, action]) => [tool, convertAction(tool, action, root, report)])),
    ),
    trust_levels: levelsOf(root.value),
    trust_channels: new Map(channels.map(([channel, level]) => [channel, derive(level, { trust_level: level })])),
    capability_matrix: amend(root.at("capabilities"), { [TAINTED]: undefined }),
    rules: provenanceRules && convertRules(provenanceRules.items(), actions),
    economic: economic && convertEconomic(economic),
  };
}
