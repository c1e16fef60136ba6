import { type Expression, typeOf } from "../ir/expression.js";
import { getOrInsert } from "../ir/maps.js";
import { type Definition, definitionsOf, type Guard, type Policy } from "../ir/policy.js";
import { freeVariables, mapOperands, resolveDefinition, visitThrough } from "../ir/traverse.js";
import { type DerivedFact, type Files, textOf } from "./backend.js";
import { decisionName, expressionName, uniqueNames } from "./naming.js";

/**
 * Whether an engine can say this one node, given the values of its operands. It is not asked of a `definition`, and
 * the root of a guard or definition has no parent.
 */
export type IsNative = (node: Expression, parent?: Expression) => boolean;

type IsDerived = (node: Expression, quantified: boolean, parent?: Expression) => boolean;

const DERIVED_FILE = "derived.json";

export interface DerivedPolicy {
  /**
   * The policy with only native nodes in its guards and definitions, and only the definitions still in use. A derived
   * fact stands in it as a `definition` node whose name is a key of `facts`.
   */
  readonly policy: Policy;
  /** In order of first use. */
  readonly facts: ReadonlyMap<string, DerivedFact>;
  /** The definitions as they were, which the expressions of the facts read. */
  readonly original: ReadonlyMap<string, Expression>;
  /** The facts that some guards of `policy` read, through definitions too. */
  factsReadBy(guards: readonly Guard[]): DerivedFact[];
}

/**
 * Replaces each smallest closed subexpression that is not native by a fact. Where such a node reads a bound variable,
 * that is the nearest quantifier that closes it. A field of a derived value is derived too, so that no more is handed
 * to the engine than it reads. Programs built by 0.1.0 read their facts `numbered`, as `field_1`.
 */
export function deriveFacts(policy: Policy, isNative: IsNative, numbered = false): DerivedPolicy {
  const original = definitionsOf(policy);
  const unique = uniqueNames(original.keys());
  const counts = new Map<string, number>();

  const isDerived: IsDerived = (node, quantified, parent) => {
    if (node.op === "definition") return false;
    if (!isNative(node, parent)) return true;
    if (node.op === "field" && isDerived(resolveDefinition(node.operands[0], original), quantified)) return true;
    if (!quantified && !("variable" in node)) return false;
    return node.operands.some((operand) => freeVariables(operand).length > 0 && isDerived(operand, true, node));
  };

  const numberedName = (op: string): string => {
    const count = (counts.get(op) ?? 0) + 1;
    counts.set(op, count);
    return original.has(`${op}_${count}`) ? numberedName(op) : `${op}_${count}`;
  };

  return withFacts(policy, isDerived, (fact, owner) => {
    if (original.get(owner) === fact) return owner;
    if (numbered) return numberedName(fact.op);
    // The opening words of these say less than the name of the rule or definition in which they stand.
    return unique(["and", "or", "all", "exists"].includes(fact.op) ? `condition_${owner}` : expressionName(fact));
  });
}

/** A build lists the facts that its program reads, as a later release may choose or name them otherwise. */
export function derivedFile({ facts }: DerivedPolicy): Files {
  const lines = Array.from(facts.values(), (fact) => `\n  ${JSON.stringify(fact)}`);
  return { [DERIVED_FILE]: `[${lines.join()}\n]\n` };
}

/** With the facts that a build lists, if it does. */
export function builtDerivation(policy: Policy, files: Files | undefined): DerivedPolicy | undefined {
  const text = textOf(files, DERIVED_FILE);
  if (text === undefined) return undefined;
  const facts = JSON.parse(text) as DerivedFact[];
  const operators = new Set(facts.map(({ expression }) => expression.op));
  const names = new Map(facts.map(({ name, expression }) => [JSON.stringify(expression), name]));
  const nameOf = (node: Expression): string => names.get(JSON.stringify(node)) ?? "";
  const derivation = withFacts(policy, (node) => operators.has(node.op) && nameOf(node) !== "", nameOf);
  return { ...derivation, facts: new Map(facts.map((fact) => [fact.name, fact])) };
}

function withFacts(
  policy: Policy,
  isDerived: IsDerived,
  nameOf: (fact: Expression, owner: string) => string,
): DerivedPolicy {
  const original = definitionsOf(policy);
  const rewritten = new Map<string, Expression>();
  const facts = new Map<string, DerivedFact>();
  const references = new Map<string, Expression>();

  const factFor = (expression: Expression, owner: string): Expression =>
    getOrInsert(references, JSON.stringify(expression), () => {
      const name = nameOf(expression, owner);
      facts.set(name, { name, expression });
      return { op: "definition", operands: [], name, type: typeOf(expression) };
    });

  /** `owner` is the name of the guard or definition. */
  const rewrite = (node: Expression, owner: string, quantified = false, parent?: Expression): Expression => {
    if (node.op === "definition") {
      const value = getOrInsert(rewritten, node.name, () => rewrite(original.get(node.name) as Expression, node.name));
      return isFact(value) ? value : node;
    }
    if (isDerived(node, quantified, parent)) return factFor(node, owner);
    return mapOperands(node, (operand) => rewrite(operand, owner, quantified || "variable" in node, node));
  };
  const isFact = (node: Expression): boolean => node.op === "definition" && facts.has(node.name);
  const rewriteGuard = (guard: Guard): Guard => ({ ...guard, when: rewrite(guard.when, decisionName(guard)) });

  const entry = policy.entry.map(rewriteGuard);
  const tools = policy.tools.map((tool) => ({ ...tool, guards: tool.guards.map(rewriteGuard) }));
  const definitions = policy.definitions.flatMap(({ name }): Definition[] => {
    const value = rewritten.get(name);
    return value && !isFact(value) ? [{ name, value }] : [];
  });

  return {
    policy: { ...policy, entry, tools, definitions },
    facts,
    original,
    factsReadBy(guards: readonly Guard[]): DerivedFact[] {
      const conditions = guards.map(({ when }) => when);
      return [...visitThrough(conditions, rewritten)].flatMap((name) => facts.get(name) ?? []);
    },
  };
}
