import type { Declaration, FactQuery } from "../../ir/action.js";
import type { Expression } from "../../ir/expression.js";
import type { WorldAction } from "../check/actions.js";
import type { Path } from "../document/manifest.js";
import type { Clause, ItemBinding } from "../lower/clauses.js";
import type { Compilation } from "../lower/compilation.js";
import type { Range, Syntax } from "./syntax.js";
import { describeType, UNKNOWN, type Value } from "./values.js";

/** What an action's conditions read, beyond its declared params. */
export class Needs {
  readonly facts = new Map<string, { readonly query: FactQuery; readonly isMissing: Expression }>();
  /** By name, as strict as any of the conditions needs it. */
  readonly context = new Map<string, Declaration>();
  /** Params that an open action does not declare, typed as another action of the rule declares them. */
  readonly borrowed = new Map<string, Declaration>();
  /** The lists of paths that are read of a shell line's commands. */
  readonly shellPaths = new Set<"paths" | "writes">();
  readsClock = false;

  readContext(declaration: Declaration): void {
    if (!this.context.get(declaration.name)?.required) this.context.set(declaration.name, declaration);
  }
}

/** A rule, counter or the like, as it applies to one action. */
export interface Subject {
  readonly compilation: Compilation;
  /** Null where no call is at hand. */
  readonly action: WorldAction | null;
  /** All the actions that it applies to. */
  readonly peers: readonly WorldAction[];
  readonly needs: Needs;
  /** Set where history and provenance cannot be read, to say where that is. */
  readonly stateless?: string;
}

export type Binding = ItemBinding & {
  /** Rewrites of the quantifier's condition, by lookups in it whose key changes from item to item. */
  readonly wrappers: ((body: Expression) => Expression)[];
};

export interface Scope extends Subject {
  /** The node whose text is being checked. */
  readonly path: Path;
  readonly text: string;
  /** Collects the operands of the part that is being checked. */
  readonly parts: Clause[];
  /** Variables of quantifiers and parameters of a `let`. */
  readonly names: ReadonlyMap<string, Value>;
  /** The enclosing quantifiers, outermost first. */
  readonly bindings: readonly Binding[];
  /** The places that a `has` has vouched for by now. */
  readonly present: readonly string[];
  /** The `let` names being expanded. */
  readonly expanding: readonly string[];
  /** Shared by the whole condition. */
  readonly tally: { steps: number; readonly variables: Set<string> };
  /** Checks a part. It is handed down, since the modules that check each kind of syntax call one another. */
  readonly check: (node: Syntax, scope: Scope) => Value;
}

export function fail(scope: Scope, range: Range, message: string, hint?: string): Value {
  scope.compilation.world.report.error(scope.path, message, { part: range, hint });
  return UNKNOWN;
}

export function warn(scope: Scope, range: Range, message: string, hint?: string): void {
  scope.compilation.world.report.warn(scope.path, message, { part: range, hint });
}

/** Checks a part that must be of some type. Undefined when it is not, or is unknown. */
export function expect(node: Syntax, scope: Scope, wanted: string, fits: (value: Value) => boolean): Value | undefined {
  const value = scope.check(node, scope);
  if (value.type.kind === "unknown") return undefined;
  if (fits(value)) return value;
  const hint = value.type.kind === "any" ? "declare its type, or the `items` of its list" : undefined;
  fail(scope, node, `expected ${wanted}, found ${describeType(value.type)}`, hint);
  return undefined;
}

export function expectBoolean(node: Syntax, scope: Scope): Value {
  return expect(node, scope, "a condition", ({ type }) => type.kind === "bool") ?? UNKNOWN;
}

export function expectConstantText(node: Syntax, scope: Scope, wanted: string): string | undefined {
  const value = scope.check(node, scope);
  if (value.expression.op === "literal" && typeof value.expression.value === "string") return value.expression.value;
  if (value.type.kind !== "unknown") fail(scope, node, `expected ${wanted} as a fixed string`, "write it in quotes");
  return undefined;
}

export function assuming(scope: Scope, places: readonly string[] = []): Scope {
  return places.length > 0 ? { ...scope, present: [...scope.present, ...places] } : scope;
}

/** A name that no other variable of the condition has. */
export function freshVariable({ tally }: Scope, wanted: string): string {
  let name = wanted;
  for (let suffix = tally.variables.size + 1; tally.variables.has(name); suffix++) name = `${wanted}_${suffix}`;
  tally.variables.add(name);
  return name;
}
