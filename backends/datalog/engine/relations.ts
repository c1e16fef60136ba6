import { components } from "./components.js";
import { blockingTerm, demandedVariables, isBound, type ModesOf, planBody } from "./plan.js";
import {
  type Atom,
  DatalogError,
  type DatalogProgram,
  type DatalogRule,
  type Directive,
  type Literal,
} from "./syntax.js";
import { type HostRelation, modesOfView, type Views } from "./view.js";

export interface Relation {
  readonly name: string;
  readonly arity: number;
  readonly modes: string | undefined;
  readonly view: HostRelation | undefined;
  readonly rules: DatalogRule[];
  readonly dependencies: Set<Relation>;
  /** How many atoms in bodies name it. */
  uses: number;
  /** The relations that it is defined together with, itself among them, if it is recursive. */
  cycle: readonly Relation[] | undefined;
  /** Whether it can differ between queries. */
  dynamic: boolean;
  /** If it is only a name for a run of tests and functions, how many. Otherwise infinity. */
  steps: number;
}

export type Relations = ReadonlyMap<string, Relation>;

/** Checks arities, definitions, safety and stratification. Throws a `DatalogError` at the first mistake. */
export function analyse(program: DatalogProgram, views: Views): Relations {
  return new Analysis(program, views).relations;
}

class Analysis {
  readonly relations = new Map<string, Relation>();
  private readonly modesOf: ModesOf = (name) => this.relations.get(name)?.modes;

  constructor(
    private readonly program: DatalogProgram,
    private readonly views: Views,
  ) {
    for (const declaration of program.declarations) this.declare(declaration);
    for (const rule of program.rules) this.define(rule);
    for (const rule of program.rules) {
      this.link(rule);
      this.checkSafety(rule);
    }
    for (const component of components(this.relations.values(), (relation) => relation.dependencies)) {
      this.classify(component);
    }
  }

  private declare({ kind, relation: name, modes, offset }: Directive): void {
    if (this.relations.has(name)) this.fail(`${name} is declared twice`, offset);
    const view = kind === "input" ? this.views.get(name) : undefined;
    if (kind === "input" && (!view || modesOfView(view) !== modes)) {
      this.fail(`the host supplies no ${name}(${[...modes].join(", ")})`, offset);
    }
    this.add(name, modes.length, modes, view);
  }

  private add(name: string, arity: number, modes?: string, view?: HostRelation): void {
    const unlinked = { uses: 0, cycle: undefined, dynamic: false, steps: Number.POSITIVE_INFINITY };
    this.relations.set(name, { name, arity, modes, view, rules: [], dependencies: new Set(), ...unlinked });
  }

  private define(rule: DatalogRule): void {
    const { head } = rule;
    if (!this.relations.has(head.relation)) this.add(head.relation, head.terms.length);
    const relation = this.resolve(head);
    if (relation.view) this.fail(`${relation.name} is an input, so it can have no rules`, head.offset);
    relation.rules.push(rule);
  }

  private resolve({ relation: name, terms, offset }: Atom): Relation {
    const relation = this.relations.get(name) ?? this.fail(`${name} has no rule and no declaration`, offset);
    if (relation.arity !== terms.length) {
      this.fail(`${name} has ${relation.arity} columns, not ${terms.length}`, offset);
    }
    return relation;
  }

  private link({ head, body }: DatalogRule): void {
    for (const literal of body) {
      if (literal.kind === "comparison") continue;
      const used = this.resolve(literal.atom);
      used.uses++;
      this.resolve(head).dependencies.add(used);
    }
  }

  private checkSafety({ head, body }: DatalogRule): void {
    const modes = this.modesOf(head.relation);
    const bound = demandedVariables(head.terms, modes);
    const [blocked] = planBody(body, bound, this.modesOf).blocked;
    const loose = blocked
      ? blockingTerm(blocked, bound, this.modesOf)
      : head.terms.find((term) => !isBound(term, bound));
    if (loose) this.fail(`unsafe rule: nothing binds ${loose.kind === "variable" ? loose.name : "_"}`, head.offset);
  }

  /** All that the component depends on has been classified. */
  private classify(component: Relation[]): void {
    const first = component[0] as Relation;
    const dynamic = component.some(
      ({ view, dependencies }) => view?.readsQuery || [...dependencies].some((used) => used.dynamic),
    );
    const cycle = component.length > 1 || first.dependencies.has(first) ? component : undefined;
    for (const relation of component) {
      relation.dynamic = dynamic;
      relation.cycle = cycle;
    }
    if (cycle) for (const relation of cycle) this.checkRecursion(relation);
    else if (first.view && first.view.kind !== "generator") first.steps = 1;
    else if (first.rules.length === 1) {
      first.steps = (first.rules[0] as DatalogRule).body.reduce((sum, literal) => sum + this.stepsOf(literal), 0);
    }
  }

  private stepsOf(literal: Literal): number {
    return literal.kind === "comparison" ? 1 : Math.max(1, this.resolve(literal.atom).steps);
  }

  private checkRecursion({ name, modes, rules, cycle }: Relation): void {
    for (const literal of rules.flatMap((rule) => rule.body)) {
      if (literal.kind === "comparison" || this.resolve(literal.atom).cycle !== cycle) continue;
      const { offset } = literal.atom;
      if (modes !== undefined) this.fail(`${name} is derived on demand, so it cannot be recursive`, offset);
      if (literal.kind === "min" || literal.negated) {
        this.fail(
          `not stratified: ${name} depends on itself through ${literal.kind === "min" ? "min" : "not"}`,
          offset,
        );
      }
    }
  }

  private fail(problem: string, offset: number): never {
    throw new DatalogError(problem, this.program.text, offset);
  }
}
