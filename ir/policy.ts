import { type Action, type Counter, type Declaration, type Economics, flatten, type Observability } from "./action.js";
import type { Decision } from "./decision.js";
import type { Expression } from "./expression.js";
import type { RecordType } from "./records.js";
import type { SessionCap, Source, Written } from "./written.js";

export type { Source };

export const IR_FORMAT = "ahc-ir";
export const IR_VERSION = 1;

/** In the order that settles a tie. `facts` denies when the runtime left out an answer or the clock. */
export const GATES = [
  "request",
  "resolution",
  "schema",
  "capability",
  "facts",
  "profile",
  "containment",
  "zones",
  "rules",
  "budgets",
  "approval",
  "passed",
] as const;
export type Gate = (typeof GATES)[number];

/** These judge a request's form. The guards of later gates rely on what they check, and mean nothing once one has held. */
export const FOUNDATIONS: readonly Gate[] = ["request", "resolution", "schema", "facts"];

export interface Guard {
  readonly when: Expression;
  readonly decision: Decision;
  readonly gate: Gate;
  /** `when` in the manifest's terms. It leaves out the route to the action, and that a granted `ask` is skipped. */
  readonly written?: Written;
  readonly source?: Source;
}

export interface Tool {
  /** With `glob`, each `*` in it stands for any run of characters. No name holds U+FFFD or a lone surrogate. */
  readonly name: string;
  readonly glob: boolean;
  /** The first that holds decides. The last always holds. */
  readonly guards: readonly Guard[];
  /** For the runtime, which must know the action before it can answer for it. Exactly one must hold. */
  readonly routes: readonly { readonly action: string; readonly when: Expression }[];
}

/** An expression that several guards share. It has no free variable, and uses only definitions before it. */
export interface Definition {
  /** Letters, digits and underscores, starting with a letter. */
  readonly name: string;
  readonly value: Expression;
}

/** A claim that `ahc prove` checks: no call of an action that meets its `when` is allowed. */
export interface Invariant {
  readonly id: string;
  readonly description?: string;
  /** Whether it must hold even after every `ask` was granted. */
  readonly evenIfApproved: boolean;
  readonly cases: readonly { readonly action: string; readonly when: Expression; readonly written?: Written }[];
  readonly source?: Source;
}

/** The Policy IR: plain JSON. */
export interface Policy {
  readonly format: typeof IR_FORMAT;
  readonly version: typeof IR_VERSION;
  readonly name: string;
  /** SHA-256 of all else but `source`, `written`, `readsClock` and `caps`, in hex. Approvals and audit records are bound to it. */
  readonly hash: string;

  // What a backend needs.
  readonly definitions: readonly Definition[];
  /** Tried before the tool is looked up. The first is the request gate. */
  readonly entry: readonly Guard[];
  /** The first whose name fits serves the call: exact names come first, then globs by their literal characters. */
  readonly tools: readonly Tool[];
  readonly unknownTool: Decision;

  // What the runtime and the toolchain need.
  readonly actions: readonly Action[];
  readonly context: readonly Declaration[];
  readonly callers: Callers;
  readonly dataClasses: readonly string[];
  readonly counters: readonly Counter[];
  /** Absent where there are none. */
  readonly records?: readonly RecordType[];
  /** Their names. Absent where there are none. */
  readonly profiles?: readonly string[];
  /** Which programs run by name. Absent where the manifest does not say. */
  readonly programs?: {
    readonly keys: readonly string[];
    /** Roles, each to be filled by a different reviewer. */
    readonly reviewers: readonly string[];
    /** From the root manifest's folder. */
    readonly registry?: string;
  };
  /** Absent where the manifest has no such section. */
  readonly sandbox?: SandboxSettings;
  readonly economics: Economics | null;
  /** What to log of a call whose action is not known. */
  readonly observability: Observability;
  /** `kinds.link.vouched_when`, on the variable `value`: a link as it was written. */
  readonly linkVouchedWhen: Expression | null;
  readonly invariants: readonly Invariant[];
  /** Whether some guard needs `sessionFacts.now`. */
  readonly readsClock: boolean;
  /** For people, as the guards enforce them. Absent where there are none. */
  readonly caps?: readonly SessionCap[];
}

/** What a confined program may do. Paths start at the root manifest's folder. */
export interface SandboxSettings {
  readonly writable?: readonly string[];
  readonly unreadable?: readonly string[];
  readonly hosts?: readonly string[];
}

export interface Callers {
  /** Lowest first. */
  readonly levels: readonly string[];
  readonly defaultLevel: string;
  /** The level of the `user` channel, at which upstream's traces and tests run. */
  readonly userLevel: string;
  readonly actors: readonly { readonly name: string; readonly level: string }[];
}

export function definitionsOf(policy: Policy): Map<string, Expression> {
  return new Map(policy.definitions.map(({ name, value }) => [name, value]));
}

/** Whether `context.project` is the project's root, and not declared as something else. */
export function takesProject({ context }: Policy): boolean {
  return context.every(({ name, type }) => name !== "project" || type === "path");
}

/** The params of all actions, and all that they hold. */
export function declarationsIn({ actions }: Policy): Declaration[] {
  return actions.flatMap(({ params }) => params.flatMap(flatten));
}
