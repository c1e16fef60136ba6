import type { Action } from "../ir/action.js";
import { and, not, or, TRUE } from "../ir/construct.js";
import type { Expression } from "../ir/expression.js";
import { getOrInsert } from "../ir/maps.js";
import type { Guard, Policy, Tool } from "../ir/policy.js";
import type { Interner } from "./interner.js";

/** A policy under analysis, with its expressions interned. */
export class Subject {
  readonly intern: (expression: Expression) => Expression;
  readonly entry: readonly Guard[];
  readonly passesEntry: Expression;
  readonly actions: ReadonlyMap<string, Action>;
  readonly #guards = new Map<Tool | undefined, readonly Guard[]>();

  constructor(
    readonly policy: Policy,
    readonly interner: Interner,
  ) {
    this.intern = interner.of(policy);
    this.entry = this.#interned(policy.entry);
    this.passesEntry = interner.intern(not(or(...this.entry.map(({ when }) => when))));
    this.actions = new Map(policy.actions.map((action) => [action.name, action]));
    this.#guards.set(undefined, [{ when: TRUE, decision: policy.unknownTool, gate: "resolution" }]);
  }

  /** With no tool, the refusal of an unknown one. */
  guardsOf(tool: Tool | undefined): readonly Guard[] {
    return getOrInsert(this.#guards, tool, () => this.#interned(tool?.guards ?? []));
  }

  toolsOf(action: string): readonly Tool[] {
    return this.policy.tools.filter(({ routes }) => routes.some((route) => route.action === action));
  }

  actionsOf(tool: Tool | undefined): Action[] {
    return (tool?.routes ?? []).map(({ action }) => this.actions.get(action) as Action);
  }

  routesTo(tool: Tool | undefined, action: string | null): Expression {
    if (action === null) return TRUE;
    return or(...(tool?.routes ?? []).flatMap((route) => (route.action === action ? this.intern(route.when) : [])));
  }

  /** Whether the guard's own condition holds of a call of its action, whichever guard decides. */
  fires(tool: Tool | undefined, { when, decision }: Guard): Expression {
    return and(this.routesTo(tool, decision.action), when);
  }

  /** Whether it is an ask that a session may skip, as it remembers an approval. */
  remembers({ decision: { action, reason, rule } }: Guard): boolean {
    const remembered = this.actions.get(action ?? "")?.remembered ?? [];
    return reason === "RULE_MATCHED" && remembered.some((each) => each.rule === rule);
  }

  stopsSession({ decision: { action, rule } }: Guard): boolean {
    return this.actions.get(action ?? "")?.stops?.some((each) => each.rule === rule) === true;
  }

  /** The same text for values that differ in nothing but how their expressions are named and shared. */
  fingerprint(value: unknown): string {
    return JSON.stringify(value ?? null, (_, inner) =>
      Array.isArray(inner?.operands) ? this.interner.entry(this.intern(inner)).id : inner,
    );
  }

  #interned(guards: readonly Guard[]): Guard[] {
    return guards.map((guard) => ({ ...guard, when: this.intern(guard.when) }));
  }
}
