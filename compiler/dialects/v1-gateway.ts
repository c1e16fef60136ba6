import * as z from "zod";
import type { Dict } from "../../ir/data.js";
import { groupBy } from "../../ir/maps.js";
import { type Report, warningAt } from "../diagnostics/diagnostic.js";
import { name, names, note, ownVersion } from "../document/common.js";
import { derive, type Tree } from "../document/tree.js";
import { BOUNDS, type GatewayBound } from "./gateway-bounds.js";

const allowed = names.optional();

const capabilitySchema = z.strictObject({
  tool: name,
  description: note.optional(),
  constraints: z.strictObject({ paths: allowed, domains: allowed, remotes: allowed, commands: allowed }).optional(),
});
type Capability = Tree<z.infer<typeof capabilitySchema>>;

export const gatewaySchema = z.strictObject({
  workflow_id: name,
  version: ownVersion,
  metadata: z.record(name, z.unknown()).optional(),
  capabilities: z.array(capabilitySchema).optional(),
});

function boundsOf(capability: Capability): [GatewayBound, readonly string[]][] {
  const constraints = Object.entries(capability.value.constraints ?? {});
  return constraints.map(([key, values]) => [BOUNDS[key as keyof typeof BOUNDS], values ?? []]);
}

function warnOfDeadPatterns(capability: Capability, report: Report): void {
  for (const pattern of capability.get("constraints")?.get("paths")?.items() ?? []) {
    if (!/^(?:\/|~\/|\.\.?\/)|\/$/.test(pattern.value)) continue;
    const hint = 'a pattern is matched against the path from the working folder, as in "docs/*"';
    report(warningAt(pattern.span, "this pattern matches no path, so it allows nothing", hint));
  }
}

function lastLeaf(node: Tree): Tree {
  const last = [...node.children.values()].at(-1);
  return last ? lastLeaf(last) : node;
}

/** A tool that is listed several times is allowed when any one of its entries allows the call. */
function convertTool(entries: readonly [Capability, ...Capability[]]): { action: Tree; rule: Tree | null } {
  const [first] = entries;
  const tool = first.value.tool;
  const bounded = entries.map(boundsOf);
  const alternatives = bounded.some((bounds) => bounds.length === 0) ? [] : bounded;
  const uses = groupBy(alternatives.flat(), ([bound]) => bound);
  const isRequired = (bound: GatewayBound): boolean => uses.get(bound)?.length === alternatives.length;
  const params = [...uses.keys()].map((bound) => [bound.param, { type: bound.type, required: isRequired(bound) }]);
  const action = derive(first, {
    // The dialect does not say what a tool does, so it gets the most cautious class.
    action_class: "external_boundary",
    description: first.get("description"),
    containment: "none",
    ...(params.length > 0 && { params: Object.fromEntries(params), extra_params: "allow" }),
  });
  if (alternatives.length === 0) return { action, rule: null };

  const test = ([bound, values]: [GatewayBound, readonly string[]]): string =>
    (isRequired(bound) ? "" : `has(args.${bound.param}) && `) + (values.length > 0 ? bound.condition(values) : "false");
  const constraints = first.at("constraints");
  // Placed at the last value that it stands for, the condition gathers the comments on them in a migration.
  const place = { span: constraints.span, keySpan: lastLeaf(constraints).span };
  const rule = derive(constraints, {
    id: `${tool}-constraints`,
    actions: [tool],
    unless: derive(place, alternatives.map((bounds) => bounds.map(test).join(" && ")).join(" || ")),
    verdict: "deny",
    message: `The ${params.map(([param]) => param).join(" or ")} is outside what this workflow allows.`,
  });
  return { action, rule };
}

/** A list of permitted tools that takes no account of taint. Arguments are open, but for those that a constraint bounds. */
export function fromGateway(root: Tree<z.infer<typeof gatewaySchema>>, report: Report): Dict {
  const capabilities = root.get("capabilities")?.items() ?? [];
  for (const capability of capabilities) warnOfDeadPatterns(capability, report);
  const entriesByTool = groupBy(capabilities, ({ value }) => value.tool);
  const tools = [...entriesByTool].map(([tool, entries]) => ({ tool, ...convertTool(entries) }));
  return {
    manifest: { name: root.at("workflow_id"), version: root.get("version"), metadata: root.get("metadata") },
    actions: derive(root.get("capabilities") ?? root, new Map(tools.map(({ tool, action }) => [tool, action]))),
    rules: tools.flatMap(({ rule }) => rule ?? []),
  };
}
