import { type Clause, clauseOf } from "../../compiler/lower/clauses.js";
import { holds, type Scope } from "../../ir/evaluate.js";
import { getOrInsert } from "../../ir/maps.js";
import type { Guard } from "../../ir/policy.js";
import type { CompiledManifest } from "../manifest.js";
import { clauseText } from "../wording.js";
import type { RuleCoverage, TestCoverage } from "./report.js";

/** Says whether a condition holds, and counts how each of its tests that is reached comes out. */
type Probe = (scope: Scope) => boolean;

/** `tests` are by their text, so that the actions of one rule share them. A `let` is one, unless it is the whole. */
function probeOf(clause: Clause, tests: Map<string, TestCoverage>, isWhole: boolean): Probe {
  const { kind, text, expression, parts } = clause;
  if (expression.op === "literal") return (scope) => holds(expression, scope);
  if (kind === "not" || (kind === "let" && isWhole)) {
    const probe = probeOf(parts[0] as Clause, tests, isWhole);
    return (scope) => probe(scope) === (kind === "let");
  }
  // A quantifier over a short list comes as its body, once for each item.
  if ((kind === "and" || kind === "or") && parts.some((part) => part.text !== parts[0]?.text)) {
    const probes = parts.map((part) => probeOf(part, tests, false));
    return (scope) => probes[kind === "and" ? "every" : "some"]((probe) => probe(scope));
  }
  const test = getOrInsert(tests, text, () => ({ condition: clauseText(clause), true: 0, false: 0 }));
  return (scope) => {
    const outcome = holds(expression, scope);
    test[outcome ? "true" : "false"]++;
    return outcome;
  };
}

export class RuleMeter {
  readonly #rules = new Map<string, RuleCoverage>();
  readonly #probes = new Map<Guard, { readonly rule: RuleCoverage; readonly probe: Probe }>();

  constructor(manifest: CompiledManifest) {
    for (const { id, path, guards } of manifest.rules) {
      const tests = new Map<string, TestCoverage>();
      const source = manifest.merged.sourceOf(path);
      const rule: RuleCoverage = { id, source, fired: 0, decided: 0, tests: [] };
      for (const guard of guards) {
        const clause = clauseOf(guard.written);
        this.#probes.set(guard, { rule, probe: clause ? probeOf(clause, tests, true) : () => true });
      }
      rule.tests.push(...tests.values());
      this.#rules.set(id, rule);
    }
  }

  get rules(): RuleCoverage[] {
    return [...this.#rules.values()];
  }

  /** For a request that has passed the gates on which conditions rely. */
  evaluate(guards: readonly Guard[], scope: Scope): void {
    // A condition that reads what is not there is neither true nor false.
    const missing = guards.filter(({ decision, when }) => decision.reason === "VALUE_MISSING" && holds(when, scope));
    for (const guard of guards) {
      if (missing.some(({ decision }) => decision.rule === guard.decision.rule)) continue;
      const metered = this.#probes.get(guard);
      if (metered?.probe(scope)) metered.rule.fired++;
    }
  }

  decided(id: string, wasEvaluated: boolean): void {
    const rule = this.#rules.get(id);
    if (!rule) return;
    rule.decided++;
    if (!wasEvaluated) rule.fired++;
  }
}
