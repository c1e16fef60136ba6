import type { Expression } from "../../ir/expression.js";
import { getOrInsert } from "../../ir/maps.js";
import type { Guard } from "../../ir/policy.js";
import { printExpression, quote } from "../../ir/print.js";
import { comments, conditionLines } from "../comments.js";
import type { DerivedPolicy } from "../derived.js";
import { actionOf, type CedarAction, faultUid, unknownAction } from "./actions.js";
import { type Attribute, attributesIn } from "./attributes.js";
import { ConditionWriter } from "./conditions.js";
import { signatureTest } from "./signatures.js";
import { allOf, anyOf, type CedarCode, entity, hasAttribute, quoted, YES } from "./syntax.js";

/** Cedar has no definitions, so a condition longer than this is written once, for all the actions that have it. */
const LONGEST_REPEATED = 1000;

const MISFIT = {
  reason: "SCHEMA_TYPE_MISMATCH",
  message: "The arguments do not have the names and types that the tool takes.",
} as const;

interface Condition {
  readonly code: CedarCode;
  readonly attributes: readonly Attribute[];
}

/** One guard of one action. */
interface Use {
  readonly action: CedarAction | undefined;
  readonly guard: Guard;
  readonly order: number;
  readonly condition: Condition;
  /** The clauses after its own condition. */
  readonly provisos: string;
  /** It stands for several guards, and the policies of the fault action tell which holds. */
  readonly isSummary?: true;
}

function conditionOf(code: CedarCode): Condition {
  return { code, attributes: attributesIn(code.text) };
}

function scopeOf(uses: readonly Use[]): string {
  const actions = uses.flatMap(({ action }) => (action ? entity(action.uid.type, action.uid.id).text : []));
  if (actions.length === 0) return "action";
  return actions.length === 1 ? `action == ${actions[0]}` : `action in [${actions.join(", ")}]`;
}

function policyText(uses: readonly Use[]): string {
  const { action, guard, order, condition, provisos, isSummary } = uses[0] as Use;
  const { verdict, reason, rule, message, approvers } = guard.decision;
  const annotations = {
    id: `${action ? action.uid.type.replace("Action", "") + action.uid.id : "entry"}#${order}`,
    order: uses.map((use) => use.order).join(" "),
    verdict,
    reason,
    rule,
    approvers: approvers?.length ? JSON.stringify(approvers) : null,
    message: message.isWellFormed() && uses.every((use) => use.guard.decision.message === message) ? message : null,
    details: isSummary && faultUid((action as CedarAction).uid).type,
    source: guard.source && `${guard.source.file}:${guard.source.line}`,
  };
  const lines = Object.entries(annotations).map(([key, value]) => (value == null ? "" : `@${key}(${quoted(value)})\n`));
  const head = `${verdict === "allow" ? "permit" : "forbid"} (principal, ${scopeOf(uses)}, resource)`;
  if (condition.code === YES) return `${lines.join("")}${head}${provisos};\n`;
  return `${comments("//", isSummary ? [] : conditionLines(guard))}${lines.join("")}${head}\nwhen { ${condition.code.text} }${provisos};\n`;
}

/** Writes a guard as a policy: a `permit` if it allows, else a `forbid`. */
export class PolicyWriter {
  readonly #derivation: DerivedPolicy;
  readonly #writer: ConditionWriter;
  readonly #conditions = new Map<string, Condition>();
  readonly #entry: readonly Use[];
  /** Of every action, the unknown tool last. */
  readonly #uses = new Map<CedarAction, Use[]>();

  constructor(derivation: DerivedPolicy) {
    this.#derivation = derivation;
    this.#writer = new ConditionWriter(derivation);
    this.#entry = derivation.policy.entry.map((guard, order) => {
      return { action: undefined, guard, order, condition: this.#condition(guard.when), provisos: "" };
    });
    for (const tool of derivation.policy.tools) this.#addAction(actionOf(tool));
    this.#addAction(unknownAction(derivation.policy));
  }

  actions(): CedarAction[] {
    return [...this.#uses.keys()];
  }

  attributesOf(action: CedarAction): Attribute[] {
    return this.#attributes(this.#uses.get(action) ?? []);
  }

  program(): string {
    const shared = new Map<Condition, Map<string, Use[]>>();
    const policies = this.#entry.map((use) => [use]);
    for (const use of [...this.#uses.values()].flat()) {
      if (use.condition.code.text.length <= LONGEST_REPEATED) {
        policies.push([use]);
        continue;
      }
      const { verdict, reason, rule, approvers } = use.guard.decision;
      // The strict validator refuses a scope that mixes actions of two namespaces.
      const key = JSON.stringify([verdict, reason, rule, approvers, use.provisos, use.action?.uid.type]);
      const groups = getOrInsert(shared, use.condition, () => new Map());
      const group = getOrInsert(groups, key, () => []);
      if (group.length === 0) policies.push(group);
      if (group.at(-1)?.action !== use.action) group.push(use);
    }
    return [this.#header(), ...policies.map(policyText)].join("\n");
  }

  #header(): string {
    const { policy, facts } = this.#derivation;
    return comments("//", [
      `Generated by ahc from the manifest ${quote(policy.name)}.`,
      "Of the policies that Cedar reports, the one with the lowest @order decides.",
      "If it has @details, the tool's action in that namespace gives the exact reason.",
      'An attribute "path:view" of the context is one value of the request, or one of these derived facts:',
      ...Array.from(facts.values(), ({ name, expression }) => `  derived.${name} = ${printExpression(expression)}`),
    ]);
  }

  #condition(when: Expression): Condition {
    return getOrInsert(this.#conditions, JSON.stringify(when), () => conditionOf(this.#writer.condition(when)));
  }

  #attributes(uses: readonly Use[]): Attribute[] {
    const read = [...this.#entry, ...uses].flatMap(({ condition }) => condition.attributes);
    return [...new Map(read.map((attribute) => [attribute.name, attribute])).values()];
  }

  #addAction(action: CedarAction): void {
    const uses = action.guards.map((guard, index): Use => {
      return { action, guard, order: this.#entry.length + index, condition: this.#condition(guard.when), provisos: "" };
    });
    const test = signatureTest(action.guards);
    const first = uses.find(({ guard }) => guard === test?.covered[0]);
    if (!test || !first) {
      this.#uses.set(action, this.#withProvisos(uses));
      return;
    }
    const { covered, misfit } = test;
    const summary: Use = {
      ...first,
      guard: { ...first.guard, decision: { ...first.guard.decision, ...MISFIT } },
      condition: conditionOf(misfit),
      isSummary: true,
    };
    const lean = uses.flatMap((use) => (use === first ? summary : covered.includes(use.guard) ? [] : use));
    this.#uses.set(action, this.#withProvisos(lean));
    // One of the covered guards holds, so none after them can decide.
    const fault = { ...action, uid: faultUid(action.uid) };
    const details = uses.slice(uses.indexOf(first), action.guards.indexOf(covered.at(-1) as Guard) + 1);
    this.#uses.set(fault, this.#withProvisos(details.map((use) => ({ ...use, action: fault }))));
  }

  #withProvisos(uses: readonly Use[]): Use[] {
    // Cedar skips a `forbid` that reads a missing attribute, so nothing is permitted without them all.
    const required = this.#attributes(uses).filter((attribute) => attribute.required);
    const complete = allOf(required.map(({ name }) => hasAttribute(name)));
    // In Cedar any `forbid` beats any `permit`, where among guards the earlier wins.
    const permitted: CedarCode[] = [];
    return uses.map((use) => {
      let provisos = permitted.length > 0 ? `\nunless { ${anyOf(permitted).text} }` : "";
      if (use.guard.decision.verdict === "allow") {
        permitted.push(use.condition.code);
        provisos = complete === YES ? "" : `\nwhen { ${complete.text} }`;
      }
      return { ...use, provisos };
    });
  }
}
