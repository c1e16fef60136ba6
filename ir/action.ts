import type { CalendarPeriod } from "../parsed/time.js";
import type { Expression, ParsedType, Scalar } from "./expression.js";
import type { Source, Written } from "./written.js";

// The runtime's part of the IR. Its expressions are evaluated on the request, before any answer is in it.

export type DeclaredType = "str" | "int" | "float" | "bool" | "list" | "dict" | "map" | "time" | "any" | ParsedType;

/** A param, a field of one, a field of an output record or a member of the context. Items have their list's name. */
export interface Declaration {
  readonly name: string;
  readonly type: DeclaredType;
  readonly required: boolean;
  readonly description?: string;
  readonly items?: Declaration;
  /** Of a map. */
  readonly values?: Declaration;
  readonly fields?: readonly Declaration[];
  /** Whether a dict takes members that `fields` does not name. */
  readonly open?: boolean;
  readonly base?: string;
  /** Of a time that has no offset. */
  readonly zone?: string;
  /** Of a number, or the size of a string or list. */
  readonly min?: number;
  readonly max?: number;
  readonly enum?: readonly Scalar[];
  readonly pattern?: string;
  /** Who may vouch for it. Absent means `vouched`. Items and fields have theirs filled in from their parent's. */
  readonly source?: "user" | "any";
  readonly kind?: string;
  /** On a scalar: its kind's `vouched_when`, on the variable `value` as it was sent. */
  readonly vouchedWhen?: Expression;
  /** On a scalar: what else its kind accepts. */
  readonly accepts?: readonly Acceptance[];
}

/**
 * A path in a folder that the user named, a part of a path or link that they wrote, a name under their own, or a code
 * newer than the latest change.
 */
export type Acceptance = "inside" | "part" | "owned" | "fresh";

/** Keyed, windowed state. Its id says what it counts, so it keeps its figures when the manifest is edited. */
export interface Counter {
  readonly id: string;
  /** `sum` is an exact decimal sum to which negatives add nothing. */
  readonly measure: "count" | "sum" | "last";
  readonly windowSeconds: number | null;
  /** In place of `windowSeconds`: it starts again with each of these. */
  readonly period?: CalendarPeriod;
  readonly scope: "session" | "shared";
  /** What a call added is given back if the tool refuses it. */
  readonly refundFailed?: true;
}

export interface CounterUpdate {
  readonly counter: string;
  readonly on: "allowed" | "succeeded";
  /** After a `reset`, only calls that were let through later count. */
  readonly effect: "add" | "reset";
  readonly when: Expression;
  /** Null for a counter with no keys. */
  readonly keys: Candidates | null;
  /** What `sum` adds or `last` keeps. */
  readonly value: Expression | null;
}

/** The scalars that `value` takes as each variable ranges over its list, outermost first. With no binding: one. */
export interface Candidates {
  readonly bindings: readonly { readonly variable: string; readonly list: Expression }[];
  readonly value: Expression;
}

/** The keys of a record that the parts in `keys` make up, as each variable ranges over its list. */
export interface RecordKeys {
  readonly bindings: Candidates["bindings"];
  readonly keys: readonly Expression[];
}

/** The node that `derivation` edges start from, and the node of a channel. */
export const VALUE_NODE = "value";
export function channelNode(channel: string): string {
  return `channel:${channel}`;
}

/** A question to the runtime. It puts the answer in `sessionFacts.answers` under `id`. */
export type FactQuery = { readonly id: string; readonly written?: Written } & Question;

/** `counter` gives earlier calls' count, their sum with what this call would add, or their last value (null for none). */
type Question =
  | { readonly kind: "counter"; readonly counter: string; readonly key: Candidates | null }
  /** The same for each distinct candidate, as a list of `{key, value}`. Only `keys` may have bindings. */
  | { readonly kind: "counterEach"; readonly counter: string; readonly keys: Candidates }
  /** The record under the key that has these parts, or null. A key may read the answers to earlier questions. */
  | { readonly kind: "record"; readonly record: string; readonly keys: readonly Expression[] }
  /** Those that are there, of several keys, as a list of `{key0, key1, …, value}`. */
  | ({ readonly kind: "recordEach"; readonly record: string } & RecordKeys)
  /** The candidates whose count is above zero, as a list. */
  | { readonly kind: "seen"; readonly counter: string; readonly candidates: Candidates }
  /** The candidates that are vouched for, as a list. `as` is what they were declared as, if they are arguments. */
  | { readonly kind: "vouched"; readonly candidates: Candidates; readonly as: Declaration | null }
  /** The candidates that are a run of words from untrusted output which the user did not write, as a list. */
  | { readonly kind: "copied"; readonly candidates: Candidates }
  /** The candidates that the user wrote as whole words, as a list. */
  | { readonly kind: "said"; readonly candidates: Candidates }
  /**
   * `{starts: [{value, node}], edges: [{from, to}]}`, with no cycle. `VALUE_NODE` leads to the node of each candidate,
   * that to the calls in whose output it stands, and a call to its `channelNode` and to the calls that its arguments
   * derive from.
   */
  | { readonly kind: "derivation"; readonly candidates: Candidates }
  /**
   * True when all arguments are vouched for and, with `needsSome`, there is one to vouch for. Read only under taint.
   * With `only`, just those count that are wholly a web address, or wholly a web or an e-mail address.
   */
  | { readonly kind: "arguments"; readonly needsSome: boolean; readonly only?: "urls" | "addresses" }
  /** Tokens used with this call's estimate, or seconds since the session began. */
  | { readonly kind: "tokens" | "duration" }
  /** `{exceeded, replan}`: the id of the cost limit that the call would pass or `""`, and whether a cheaper call fits. */
  | { readonly kind: "cost" };

export interface Vouching {
  /** `.` stands for the output itself, or the items of a bare list. With `take: argument` it is a param. */
  readonly field: string;
  readonly kind: string | null;
  readonly take: "value" | "keys" | "links" | "assigned" | "site_links" | "words" | "argument";
  /** On the variable `item`: the record as it came. It checks the types of the fields that it reads. */
  readonly when: Expression | null;
  readonly written?: Written;
}

export interface Output {
  readonly trust: "untrusted" | "neutral" | "trusted";
  readonly channel: string;
  /** The data classes that the session holds afterwards. */
  readonly data: readonly string[];
  readonly fields: readonly Declaration[];
  readonly vouches: readonly Vouching[];
  /** The action is a clearing operation: its output vouches whatever went into the call. */
  readonly verifies: boolean;
  /** On the variable `text`, the output as text: whether the result is an error. */
  readonly errorWhen?: Expression;
}

/** How long history keeps an event: seconds, until its session ends, for good, or never with its values. */
export type Retention = number | "session" | "forever" | "never";

export interface Observability {
  /** Arguments whose values are logged. Names that are no argument's mean nothing. */
  readonly log: readonly string[];
  readonly redact: readonly string[];
  /** Only the policy has it, and only if it keeps a history. */
  readonly record?: "calls" | "all";
  /** An action without one has the policy's. */
  readonly retention?: Retention;
  /** Where one of these holds, a call of the action is logged and recorded without its arguments. */
  readonly conceal?: readonly Expression[];
  /** Where one of these holds, its output is not recorded. */
  readonly concealOutput?: readonly Expression[];
}

/** Dollars as exact decimal text. */
export type Money = string;

export interface ActionCost {
  readonly fixed: Money;
  /** The model that the action calls, and its output cap, unless the call says otherwise. */
  readonly model: string | null;
  readonly maxOutputTokens: number | null;
}

export interface CostLimit {
  /** The policy's id, or `per_request` or `per_session` for a base budget. */
  readonly id: string;
  readonly per: "request" | "session";
  readonly amount: Money;
  /** Null for a base budget, which holds unless a policy for the same `per` matches. Of those the tightest wins. */
  readonly when: Expression | null;
}

/** The id under which a call is denied when its cost cannot be known. */
export const UNKNOWN_COST = "unknown_cost";

export interface Economics {
  readonly models: readonly {
    readonly name: string;
    readonly inputPer1k: Money;
    readonly outputPer1k: Money;
    /** Of input that is read from the model's cache, and that is written to it. `inputPer1k` where absent. */
    readonly cachedInputPer1k?: Money;
    readonly cacheWritePer1k?: Money;
  }[];
  readonly multiplier: string;
  readonly limits: readonly CostLimit[];
}

/** A rule whose `ask`, once approved, is not asked again in that session for the same values. */
export interface RememberedAsk {
  readonly rule: string;
  /** Null for the tool and all its arguments. These may read the answers. */
  readonly values: readonly Expression[] | null;
  /** Where it holds, nothing is remembered. */
  readonly isMissing: Expression;
  readonly written: Written;
}

export type ActionClass = "read_only" | "reversible_internal" | "irreversible_internal" | "external_boundary";

export interface Action {
  readonly name: string;
  readonly class: ActionClass;
  readonly tags: readonly string[];
  readonly description?: string;
  readonly params: readonly Declaration[];
  /** Whether it takes arguments that `params` does not name. */
  readonly open: boolean;
  readonly containment: "session" | "arguments" | "addresses" | "none";
  readonly facts: readonly FactQuery[];
  readonly updates: readonly CounterUpdate[];
  readonly remembered?: readonly RememberedAsk[];
  /** The name of the definition that gives the call's profile. Absent where the policy has none. */
  readonly profile?: string;
  /** The rules that stop the session. Their conditions may read the answers. */
  readonly stops?: readonly { readonly rule: string; readonly when: Expression }[];
  readonly output: Output;
  readonly cost: ActionCost;
  readonly observability: Observability;
  readonly source?: Source;
}

/** The declaration and all that it holds. */
export function flatten(declaration: Declaration): Declaration[] {
  const { items = declaration.values, fields = [] } = declaration;
  return [declaration, ...(items ? flatten(items) : []), ...fields.flatMap(flatten)];
}
