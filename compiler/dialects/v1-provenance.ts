import * as z from "zod";
import type { Dict } from "../../ir/data.js";
import { groupBy } from "../../ir/maps.js";
import { memberText } from "../../ir/print.js";
import { name, note, ownVersion } from "../document/common.js";
import { derive, type Tree } from "../document/tree.js";

export const provenanceRule = z.strictObject({
  id: name,
  tool: name,
  argument: name.optional(),
  provenance: z.enum(["external_document", "derived", "user_declared", "system"]).optional(),
  verdict: z.enum(["allow", "ask", "deny"]),
  description: note.optional(),
});
type RuleValue = z.infer<typeof provenanceRule>;
export type ProvenanceRule = Tree<RuleValue>;

export const provenanceSchema = z.strictObject({ version: ownVersion, rules: z.array(provenanceRule) });

const ANY_TOOL = "*";

/** These dialects do not say which outputs can be trusted, so all are on this one channel. */
const CHANNEL = "external_document";

/** What the user or the host gave is theirs, even if an output repeats it. */
const FROM_OUTPUT = `derivesFrom(text, "${CHANNEL}") && !vouched(text)`;
const TESTS = {
  external_document: FROM_OUTPUT,
  derived: FROM_OUTPUT,
  user_declared: "vouched(text)",
  system: "vouched(text)",
};

/** Undefined where every call matches. One text in the argument is enough to stop a call, but not to allow it. */
function conditionOf({ argument, provenance, verdict }: RuleValue): string | undefined {
  const value = argument === undefined ? "args" : memberText("args", argument);
  const texts = `strings(${value})`;
  const test = provenance && TESTS[provenance];
  const parts = [
    argument !== undefined && `has(${value})`,
    test &&
      (verdict === "allow" ? `size(${texts}) > 0 && ${texts}.all(text, ${test})` : `${texts}.exists(text, ${test})`),
  ];
  return parts.filter(Boolean).join(" && ") || undefined;
}

function rulesOn(tool: string, rules: readonly ProvenanceRule[]): RuleValue[] {
  return rules.map(({ value }) => value).filter((rule) => rule.tool === tool || rule.tool === ANY_TOOL);
}

export function alwaysAsks(tool: string, rules: readonly ProvenanceRule[]): boolean {
  return rulesOn(tool, rules).some((rule) => rule.verdict === "ask" && conditionOf(rule) === undefined);
}

/** The keys that the tool's action needs for the rules to read it. */
export function tracedBy(tool: string, rules: readonly ProvenanceRule[]): object {
  const params = new Map(
    rulesOn(tool, rules).flatMap(({ argument }) => (argument ? [[argument, { type: "any" }]] : [])),
  );
  return { ...(params.size > 0 && { params, extra_params: "allow" }), output: { channel: CHANNEL } };
}

/** A v2 rule only restricts, so those that allow become the exceptions of one that denies what none matches. */
export function convertRules(rules: readonly ProvenanceRule[], tools: ReadonlyMap<string, Tree>): Tree[] {
  const restricting = rules
    .filter(({ value }) => value.verdict !== "allow")
    .map((rule) =>
      derive(rule, {
        id: rule.at("id"),
        actions: rule.value.tool === ANY_TOOL ? undefined : [rule.at("tool")],
        when: conditionOf(rule.value),
        verdict: rule.at("verdict"),
        description: rule.get("description"),
      }),
    );
  const fallbacks = [...tools].flatMap(([tool, place]) => {
    const passes = rulesOn(tool, rules).flatMap((rule) => (rule.verdict === "deny" ? [] : [conditionOf(rule)]));
    if (passes.includes(undefined)) return [];
    return derive(place, {
      id: `${tool}-unmatched`,
      actions: [tool],
      unless: passes.join(" || ") || undefined,
      verdict: "deny",
      message: "No rule lets this call through.",
    });
  });
  return [...restricting, ...fallbacks];
}

/** Rules on where arguments came from. The tools are those that they name, and taint alone stops nothing. */
export function fromProvenance(root: Tree<z.infer<typeof provenanceSchema>>): Dict {
  const rules = root.at("rules").items();
  const actions = new Map<string, Tree>();
  for (const [tool, [first]] of groupBy(rules, ({ value }) => value.tool)) {
    const tools = tool === ANY_TOOL ? [tool] : undefined;
    // The dialect does not say what a tool does, so it gets the most cautious class.
    const action = { action_class: "external_boundary", tools, containment: "none", ...tracedBy(tool, rules) };
    actions.set(tool, derive(first.at("tool"), action));
  }
  const manifest = root.get("version") && { name: "policy", version: root.get("version") };
  return { manifest, actions, rules: convertRules(rules, actions) };
}
