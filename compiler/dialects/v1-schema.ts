import * as z from "zod";
import type { Dict } from "../../ir/data.js";
import { errorAt, lineOf, type Report, warningAt } from "../diagnostics/diagnostic.js";
import { action } from "../document/action.js";
import { name, named, names, note, ownVersion, whole } from "../document/common.js";
import { budgets, economic } from "../document/rules.js";
import { manifestSchema } from "../document/schema.js";
import { amend, derive, mappingAt, type Tree } from "../document/tree.js";
import { SchemaConversion } from "./input-schema.js";

/** Lowest first. */
const LEVELS = ["UNTRUSTED", "SEMI_TRUSTED", "TRUSTED"] as const;

const level = z.enum(LEVELS);
const description = note.optional();

const actionShape = z.strictObject({
  name,
  description,
  reversible: z.boolean(),
  side_effects: action.shape.side_effects.unwrap(),
  output_trust: level.optional(),
  input_schema: z.record(name, z.unknown()).optional(),
});
type SchemaAction = z.infer<typeof actionShape>;

const escalationShape = z.strictObject({
  id: name,
  description,
  trigger: z.strictObject({
    action_name: name.optional(),
    reversible: z.boolean().optional(),
    trust_level: level.optional(),
    taint: z.boolean().optional(),
  }),
  decision: z.enum(["require_approval", "deny", "simulate"]),
  notify: z.array(z.strictObject({ channel: name })).optional(),
});
type SchemaEscalation = z.infer<typeof escalationShape>;

const taintRuleShape = z.strictObject({
  id: name.optional(),
  description,
  source_taint: name.optional(),
  propagation: z.array(z.strictObject({ operation: name, spreads_to: name.optional() })).optional(),
  sanitization_gate: z.strictObject({ requires: name.optional(), log_entry: z.boolean().optional() }).optional(),
});

export const schemaDialect = z.strictObject({
  version: ownVersion,
  manifest: manifestSchema.shape.manifest.unwrap().omit({ metadata: true }).optional(),
  actions: z.array(actionShape),
  trust_channels: z
    .array(
      z.strictObject({ name, trust_level: level.optional(), taint_by_default: z.boolean().optional(), description }),
    )
    .optional(),
  capability_matrix: named(names),
  taint_rules: z.array(taintRuleShape).optional(),
  escalation_conditions: z.array(escalationShape).optional(),
  provenance_schema: z
    .strictObject({
      required_fields: names.optional(),
      optional_fields: names.optional(),
      learning_gate: z.strictObject({ requires_verified: z.boolean().optional() }).optional(),
    })
    .optional(),
  budgets: budgets.extend({ max_tokens: whole.optional() }).omit({ max_tokens_per_session: true }).optional(),
  economic: economic.optional(),
});
type SchemaDialect = z.infer<typeof schemaDialect>;

const VERDICTS = { require_approval: "ask", deny: "deny", simulate: "simulate" } as const;

/** A list of named things as a mapping by name. */
function byName<Item extends { name: string }>(
  list: Tree<Item[]>,
  convert: (item: Tree<Item>) => Tree,
  report: Report,
): Tree {
  const members = new Map<string, Tree>();
  for (const item of list.items() as Tree<Item>[]) {
    const { span } = item.at("name");
    const earlier = members.get(item.value.name);
    if (earlier === undefined) members.set(item.value.name, convert(item).underKey(span));
    else {
      const hint = `it is first given on line ${lineOf(earlier.keySpan)}`;
      report(errorAt(span, `duplicate name ${JSON.stringify(item.value.name)}`, hint));
    }
  }
  return mappingAt(list, members);
}

function classOf({ side_effects: effects, reversible }: SchemaAction): string {
  if (effects.includes("external_write")) return "external_boundary";
  if (!reversible) return "irreversible_internal";
  return effects.includes("internal_write") ? "reversible_internal" : "read_only";
}

function convertAction(action: Tree<SchemaAction>, report: Report): Tree {
  const trust = action.get("output_trust");
  const input = action.get("input_schema");
  const name = action.at("name");
  return derive(name.underKey(name.span), {
    action_class: classOf(action.value),
    description: action.get("description"),
    irreversible: derive(action.at("reversible"), !action.value.reversible),
    side_effects: action.at("side_effects"),
    required_capabilities: action.at("side_effects"),
    output: trust && derive(trust, trust.value === "TRUSTED" ? "trusted" : "untrusted"),
    ...(input && new SchemaConversion(input, report).params()),
  });
}

function convertEscalation(escalation: Tree<SchemaEscalation>, actions: readonly SchemaAction[], report: Report): Tree {
  const trigger = escalation.at("trigger");
  const { action_name: only, reversible, trust_level: level, taint } = trigger.value;
  const tests = [level && `trust == "${level}"`, taint !== undefined && (taint ? "tainted" : "!tainted")];
  let selected: unknown[] | undefined = only === undefined ? undefined : [trigger.at("action_name")];
  if (reversible !== undefined) {
    const fitting = actions.filter(
      (action) => action.reversible === reversible && (only ?? action.name) === action.name,
    );
    if (fitting.length > 0) selected ??= fitting.map((action) => action.name);
    else {
      report(warningAt(trigger.span, "no action meets this trigger, so it never fires"));
      tests.push("false");
    }
  }
  return derive(escalation, {
    id: escalation.at("id"),
    actions: selected && derive(trigger, selected),
    when: tests.some(Boolean) ? derive(trigger, tests.filter(Boolean).join(" && ")) : undefined,
    verdict: derive(escalation.at("decision"), VERDICTS[escalation.value.decision]),
    message:
      escalation.get("description") && derive(escalation.at("description"), escalation.value.description?.trim()),
  });
}

/** What v2 has no key for is kept as metadata, with a warning where its author may count on it. */
function unenforced(root: Tree<SchemaDialect>, report: Report): Map<string, unknown> {
  const warn = (node: Tree | undefined, message: string, hint: string): void => {
    if (node) report(warningAt(node.keySpan, message, hint));
  };
  for (const rule of root.get("taint_rules")?.items() ?? []) {
    warn(rule.get("sanitization_gate"), '"sanitization_gate" does nothing', "taint stays for the whole session");
  }
  warn(root.get("provenance_schema"), '"provenance_schema" does nothing', "a session tracks provenance in one way");
  const notify = new Map<string, Tree>();
  for (const escalation of root.get("escalation_conditions")?.items() ?? []) {
    const channels = escalation.get("notify");
    warn(channels, '"notify" does nothing', "the integration that runs the session decides how a person is asked");
    if (channels) notify.set(escalation.value.id, channels);
  }
  const kept = Object.entries({
    version: root.get("version"),
    taint_rules: root.get("taint_rules"),
    provenance_schema: root.get("provenance_schema"),
    notify: notify.size > 0 ? notify : undefined,
  });
  return new Map(kept.filter(([, value]) => value !== undefined));
}

/** Actions as a list, each with its side effects and a JSON Schema for its arguments. */
export function fromSchema(root: Tree<SchemaDialect>, report: Report, written: Tree): Dict {
  const metadata = unenforced(root, report);
  const manifest: Tree = root.get("manifest") ?? derive(root, { name: "policy" });
  const actions = byName(root.at("actions"), (action) => convertAction(action, report), report);
  const names = [...written.nearest(["actions"]).children.values()].map(({ children }) => children.get("name")?.value);
  const lost = names.filter((name): name is string => typeof name === "string" && !actions.children.has(name));
  const channels = root.get("trust_channels");
  const escalations = root.get("escalation_conditions");
  const budgets = root.get("budgets");
  const rules = escalations?.items().map((escalation) => convertEscalation(escalation, root.value.actions, report));
  return {
    manifest: amend(manifest, { metadata: metadata.size > 0 ? metadata : undefined }),
    actions: mappingAt(actions, actions.children, lost),
    trust_levels: LEVELS,
    trust_channels: channels && byName(channels, (channel) => amend(channel, { name: undefined }), report),
    capability_matrix: root.get("capability_matrix"),
    rules: escalations && derive(escalations, rules),
    budgets: budgets && amend(budgets, { max_tokens: undefined, max_tokens_per_session: budgets.get("max_tokens") }),
    economic: root.get("economic"),
  };
}
