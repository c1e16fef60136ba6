import { stringify } from "yaml";
import type { Dice } from "../equivalence/generators/dice.js";
import type { ActionClass } from "../ir/action.js";
import { diceFrom } from "./dice.js";

// The policy of the peer comparison, as data that our manifest and each peer's policy are written from. Each tool has
// closed typed params, a capability, containment and two conditions. Cedar has no floats and cannot check the items of
// a list, so params are strings, integers and booleans.

export type ParamType = "str" | "int" | "bool";

export interface Param {
  readonly name: string;
  readonly type: ParamType;
  readonly required: boolean;
}

/** When a rule fires. Its param is a required one. */
export type Condition = { readonly param: string } & (
  | { readonly test: "above"; readonly limit: number }
  | { readonly test: "notAmong"; readonly values: readonly string[] }
  | { readonly test: "startsWith" | "lacksSuffix" | "contains"; readonly text: string }
  | { readonly test: "isSet" }
);

export interface Rule {
  readonly verdict: "deny" | "ask";
  readonly condition: Condition;
}

export interface WorkloadTool {
  readonly name: string;
  readonly class: ActionClass;
  readonly capability: string;
  readonly params: readonly Param[];
  /** Denials first. */
  readonly rules: readonly Rule[];
}

export const CAPABILITIES: Readonly<Record<string, readonly string[]>> = {
  untrusted: ["read_only"],
  semi_trusted: ["read_only", "internal_write"],
  trusted: ["read_only", "internal_write", "approve_irreversible", "external_boundary"],
};

const VERBS: readonly (readonly [verb: string, ActionClass, capability: string])[] = [
  ["get", "read_only", "read_only"],
  ["update", "reversible_internal", "internal_write"],
  ["send", "external_boundary", "external_boundary"],
  ["search", "read_only", "read_only"],
  ["delete", "irreversible_internal", "approve_irreversible"],
  ["create", "reversible_internal", "internal_write"],
];
const NOUNS = "invoice order ticket user file event contact report branch message refund page".split(" ");
const SERVICES = "billing crm drive chat calendar tracker wiki repo mail shop hr cloud ads docs".split(" ");

const CONDITIONS: readonly ((dice: Dice) => Condition)[] = [
  (dice) => ({ test: "above", param: dice.pick(["amount", "quantity", "days"]), limit: 10 + dice.below(5000) }),
  (dice) => ({
    test: "notAmong",
    param: dice.pick(["region", "market"]),
    values: dice.several(["eu", "us", "uk", "ca", "jp", "au", "br", "in"], 2 + dice.below(4)),
  }),
  (dice) => ({ test: "startsWith", param: dice.pick(["folder", "key"]), text: dice.pick(["/etc/", "secret/"]) }),
  (dice) => ({ test: "lacksSuffix", param: dice.pick(["to", "owner"]), text: `@${dice.pick(SERVICES)}.test` }),
  (dice) => ({ test: "contains", param: dice.pick(["body", "query"]), text: dice.pick(["password", "token"]) }),
  (dice) => ({ test: "isSet", param: dice.pick(["force", "public", "recursive"]) }),
];
const OTHER_PARAMS: readonly (readonly [string, ParamType])[] = [
  ["title", "str"],
  ["note", "str"],
  ["cursor", "str"],
  ["limit", "int"],
  ["priority", "int"],
  ["notify", "bool"],
];

function typeOf({ test }: Condition): ParamType {
  return test === "above" ? "int" : test === "isSet" ? "bool" : "str";
}

/** Tools that differ in their params' names, number, order and types, and in their conditions and verdicts. */
export function workloadTools(count: number): WorkloadTool[] {
  const dice = diceFrom(1);
  return Array.from({ length: count }, (_, index) => {
    const [verb, actionClass, capability] = VERBS[index % VERBS.length] as (typeof VERBS)[number];
    const nounIndex = Math.floor(index / VERBS.length);
    const noun = NOUNS[nounIndex % NOUNS.length];
    const serviceIndex = Math.floor(nounIndex / NOUNS.length);
    const edition = Math.floor(serviceIndex / SERVICES.length) || "";
    const conditions = dice.several(CONDITIONS, 2).map((make) => make(dice));
    const others = dice.several(OTHER_PARAMS, dice.below(3));
    return {
      name: `${SERVICES[serviceIndex % SERVICES.length]}${edition}_${verb}_${noun}`,
      class: actionClass,
      capability,
      params: [
        ...(dice.chance(0.6) ? [{ name: `${noun}_id`, type: "str", required: true } as const] : []),
        ...conditions.map((condition) => ({ name: condition.param, type: typeOf(condition), required: true })),
        ...others.map(([name, type]) => ({ name, type, required: dice.chance(0.25) })),
      ],
      rules: conditions.map((condition, position) => ({
        verdict: position === 1 && dice.chance(0.6) ? "ask" : "deny",
        condition,
      })),
    };
  });
}

/** Tools that differ only in their names and in the constants of their conditions. */
export function alikeTools(count: number): WorkloadTool[] {
  return workloadTools(count).map(({ name }, index) => ({
    name,
    class: "external_boundary",
    capability: "external_boundary",
    params: [
      { name: "to", type: "str", required: true },
      { name: "amount", type: "int", required: true },
      { name: "note", type: "str", required: false },
    ],
    rules: [
      { verdict: "deny", condition: { test: "lacksSuffix", param: "to", text: `@team${index}.test` } },
      { verdict: "ask", condition: { test: "above", param: "amount", limit: 100 + index } },
    ],
  }));
}

/** The condition in CEL, which is also our own language. */
export function conditionInCel(condition: Condition): string {
  const value = `args.${condition.param}`;
  switch (condition.test) {
    case "above":
      return `${value} > ${condition.limit}`;
    case "notAmong":
      return `!(${value} in ${JSON.stringify(condition.values)})`;
    case "startsWith":
    case "contains":
      return `${value}.${condition.test}(${JSON.stringify(condition.text)})`;
    case "lacksSuffix":
      return `!${value}.endsWith(${JSON.stringify(condition.text)})`;
    case "isSet":
      return value;
  }
}

export function workloadManifest(tools: readonly WorkloadTool[]): string {
  const actions = tools.map((tool) => [
    tool.name,
    {
      action_class: tool.class,
      containment: "session",
      params: Object.fromEntries(tool.params.map(({ name, ...declaration }) => [name, declaration])),
    },
  ]);
  const rules = tools.flatMap((tool) =>
    tool.rules.map(({ verdict, condition }) => ({
      id: `${tool.name}-${condition.param}`,
      actions: [tool.name],
      when: conditionInCel(condition),
      verdict,
    })),
  );
  const levels = Object.entries(CAPABILITIES).map(([level, capabilities]) => [level.toUpperCase(), capabilities]);
  return stringify({
    version: "2.0",
    manifest: { name: "workload" },
    capability_matrix: Object.fromEntries(levels),
    actions: Object.fromEntries(actions),
    rules,
  });
}
