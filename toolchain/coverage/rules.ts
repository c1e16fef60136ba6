import { lineOf } from "../../compiler/diagnostics/diagnostic.js";
import type { Action } from "../../ir/action.js";
import { holds, type Scope } from "../../ir/evaluate.js";
import type { Expression } from "../../ir/expression.js";
import { definitionsOf, type Guard, type Policy } from "../../ir/policy.js";
import { idiomOf, writtenOperands } from "../explain/idioms.js";
import { conditionOf, type Definitions, wordsFor } from "../explain/wording.js";
import type { CompiledManifest } from "../manifest.js";
import { clip } from "../wording.js";
import type { RuleCoverage, TestCoverage } from "./report.js";

/** Says whether a condition holds, and counts how each of its tests that is reached comes out. */
type Probe = (scope: Scope) => boolean;

interface MeteredRule {
  readonly coverage: RuleCoverage;
  /** By their words, so that the actions of one rule share them. */
  readonly tests: Map<string, TestCoverage>;
  readonly shared: Map<string, Probe>;
}

export class RuleMeter {
  readonly #entries = new Map<string, MeteredRule>();
  readonly #probes = new Map<Guard, { readonly coverage: RuleCoverage; readonly probe: Probe }>();
  readonly #definitions: Definitions;

  constructor(policy: Policy, manifest: CompiledManifest) {
    this.#definitions = definitionsOf(policy);
    const actions = new Map(policy.actions.map((action) => [action.name, action]));
    for (const guard of policy.tools.flatMap(({ guards }) => guards)) {
      const { reason, rule, action } = guard.decision;
      if (reason !== "RULE_MATCHED" || rule === null) continue;
      const entry = this.#entry(rule, guard.source);
      const probe = this.#probe(conditionOf(guard), entry, actions.get(action ?? ""), true);
      this.#probes.set(guard, { coverage: entry.coverage, probe });
    }
    // One that can never fire has no guard. A pack's rule for actions that the manifest lacks is not its concern.
    const root = manifest.files.at(-1);
    for (const { value, keySpan } of root?.tree.get("rules")?.items() ?? [])
      this.#entry(value.id, { file: root?.label ?? "", line: lineOf(keySpan) });
  }

  get rules(): RuleCoverage[] {
    const rules = [...this.#entries.values()].map(({ coverage }) => coverage);
    const file = ({ source }: RuleCoverage): string => source?.file ?? "";
    return rules.sort((a, b) => file(a).localeCompare(file(b), "en") || (a.source?.line ?? 0) - (b.source?.line ?? 0));
  }

  /** For a request that has passed the gates on which conditions rely. */
  evaluate(guards: readonly Guard[], scope: Scope): void {
    for (const guard of guards) {
      const rule = this.#probes.get(guard);
      if (rule?.probe(scope)) rule.coverage.fired++;
    }
  }

  decided(id: string, wasEvaluated: boolean): void {
    const coverage = this.#entries.get(id)?.coverage;
    if (!coverage) return;
    coverage.decided++;
    if (!wasEvaluated) coverage.fired++;
  }

  #entry(id: string, source: Guard["source"]): MeteredRule {
    const coverage = { id, source, fired: 0, decided: 0, tests: [] };
    const entry = this.#entries.get(id) ?? { coverage, tests: new Map(), shared: new Map() };
    this.#entries.set(id, entry);
    return entry;
  }

  /** A quantifier is one test, and so is a `let` that is part of a condition. */
  #probe(node: Expression, entry: MeteredRule, action: Action | undefined, isWhole = false): Probe {
    const inner = (part: Expression): Probe => this.#probe(part, entry, action);
    if (node.op === "literal") return (scope) => holds(node, scope);
    if (node.op === "not") {
      const probe = inner(node.operands[0]);
      return (scope) => !probe(scope);
    }
    if ((node.op === "and" || node.op === "or") && !idiomOf(node, action)) {
      const probes = writtenOperands(node).map(inner);
      if (node.op === "and") return (scope) => probes.every((probe) => probe(scope));
      return (scope) => probes.some((probe) => probe(scope));
    }
    if (node.op === "definition" && isWhole) {
      const probe = entry.shared.get(node.name) ?? inner(this.#definitions.get(node.name) as Expression);
      entry.shared.set(node.name, probe);
      return probe;
    }
    const words = wordsFor(node, { definitions: this.#definitions, action });
    const test = entry.tests.get(words) ?? { condition: clip(words), true: 0, false: 0 };
    if (!entry.tests.has(words)) entry.coverage.tests.push(test);
    entry.tests.set(words, test);
    return (scope) => {
      const outcome = holds(node, scope);
      test[outcome ? "true" : "false"]++;
      return outcome;
    };
  }
}
