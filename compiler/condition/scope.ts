import type { Declaration } from "../../ir/action.js";
import type { WorldAction } from "../check/actions.js";
import type { Let } from "../check/lets.js";
import type { WorldRecord } from "../check/records.js";
import type { Vocabulary } from "../check/vocabulary.js";
import type { World } from "../check/world.js";
import type { Path } from "../document/manifest.js";
import type { Range, Syntax } from "./syntax.js";
import { constantIn, INVALID, type TypedTerm } from "./term.js";
import { describeType, type ValueType } from "./types.js";

/** What all the conditions of one manifest can name. */
export interface ConditionEnvironment {
  readonly world: World;
  readonly lets: ReadonlyMap<string, Let>;
  readonly usedLets: Set<string>;
  /** By the name under `counters`. */
  readonly counterTypes: Map<string, CounterType>;
  /** By the name under `records`, with the type of each part of the key. */
  readonly recordTypes: Map<string, { readonly record: WorldRecord; readonly keyTypes: readonly ValueType[] }>;
  readonly vocabularies: Readonly<
    Record<"tools" | "actions" | "levels" | "channels" | "dataClasses" | "profiles", Vocabulary> & {
      actors?: Vocabulary;
    }
  >;
  /** The names that `referenceOf` has given, by node, by constant and by form. */
  readonly references: Map<unknown, string>;
  /** Undefined, and reported, if the text at `path` does not parse. */
  readonly parse: (text: string, path: Path) => Syntax | undefined;
}

export interface CounterType {
  /** Null for a counter with no keys. */
  readonly keyType: ValueType | null;
  readonly valueType: ValueType;
}

/** What an action's conditions read of a request, beyond its declared params. */
export class RequestReads {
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
export interface ConditionOwner {
  /** Null where no call is at hand. */
  readonly action: WorldAction | null;
  /** All the actions that it applies to. */
  readonly peers: readonly WorldAction[];
  readonly needs: RequestReads;
  /** Set where history and provenance cannot be read, to say where that is. */
  readonly stateless?: string;
  /** Records can be read there all the same. */
  readonly readsRecords?: true;
  /** An entry of `linking`, which is about the session and not about the call. */
  readonly picksProfile?: true;
}

export interface CheckScope extends ConditionOwner {
  readonly environment: ConditionEnvironment;
  /** The node whose text is being checked, and that text. */
  readonly path: Path;
  readonly text: string;
  /** Collects the written operands of the part that is being checked. */
  readonly operands: TypedTerm[];
  /** Variables of quantifiers and parameters of a `let`. */
  readonly names: ReadonlyMap<string, TypedTerm>;
  /** The references of the lists that a variable ranges over here, outermost first. */
  readonly loops: readonly string[];
  /** The references that a `has` has vouched for by now. */
  readonly present: readonly string[];
  /** The `let` names being expanded. */
  readonly expanding: readonly string[];
  /** Shared by the whole condition. */
  readonly tally: { steps: number };
  /** Checks a part. It is handed down, since the modules that check each kind of syntax call one another. */
  readonly check: (node: Syntax, scope: CheckScope) => TypedTerm;
}

export function fail(scope: CheckScope, range: Range, message: string, hint?: string): TypedTerm {
  scope.environment.world.report.error(scope.path, message, { part: range, hint });
  return INVALID;
}

export function warn(scope: CheckScope, range: Range, message: string, hint?: string): void {
  scope.environment.world.report.warn(scope.path, message, { part: range, hint });
}

export const UNTYPED_HINT = "declare its type, or the `items` of its list";

/** Checks a part that must be of some type, unless its `term` is at hand. Undefined when it is not, or is unknown. */
export function expect(
  node: Syntax,
  scope: CheckScope,
  wanted: string,
  fits: (term: TypedTerm) => boolean,
  term: TypedTerm = scope.check(node, scope),
): TypedTerm | undefined {
  if (term.type.kind === "unknown") return undefined;
  if (fits(term)) return term;
  const hint = term.type.kind === "any" ? UNTYPED_HINT : undefined;
  fail(scope, node, `expected ${wanted}, found ${describeType(term.type)}`, hint);
  return undefined;
}

export function expectBoolean(node: Syntax, scope: CheckScope): TypedTerm {
  const term = scope.check(node, scope);
  const condition = expect(node, scope, "a condition", ({ type }) => type.kind === "bool", term);
  return condition ?? { ...INVALID, origin: term.origin, misses: term.misses };
}

export function expectConstantText(
  node: Syntax,
  scope: CheckScope,
  wanted: string,
  hint = "write it in quotes",
): string | undefined {
  const term = scope.check(node, scope);
  const text = constantIn(term);
  if (typeof text === "string") return text;
  if (term.type.kind !== "unknown") fail(scope, node, `expected ${wanted} as a fixed string`, hint);
  return undefined;
}

export function assuming(scope: CheckScope, references: readonly string[] = []): CheckScope {
  return references.length > 0 ? { ...scope, present: [...scope.present, ...references] } : scope;
}
