import type { Money } from "../../ir/action.js";
import type { Dict } from "../../ir/data.js";
import type { Decision } from "../../ir/decision.js";
import type { Check, Observation, Spent, ToolCall } from "../call.js";
import type { ArgumentOrigin } from "../provenance/origins.js";

/** Who acts in a session, as it was opened. */
export interface Opening {
  readonly actor?: string;
  readonly trust?: string;
  readonly user?: string;
  readonly labels?: Readonly<Record<string, string>>;
}

/** A session or a sub-agent begins, or its host gives it other context. */
export interface OpenBody extends Opening {
  readonly kind: "open" | "context";
  readonly parent?: string;
  /** What a sub-agent was told to do. */
  readonly task?: string;
  readonly context?: Dict;
}

export interface UserBody {
  readonly kind: "user";
  readonly text: string;
}

/** What both history and the audit log say of a check. */
export interface CheckSummary
  extends Pick<Check, "action" | "verdict" | "reason" | "rule" | "approval" | "repeated" | "cost" | "profile">,
    Pick<Observation, "remembered"> {
  /** The call's id. */
  readonly call: string;
  /** The policy's hash. */
  readonly policy: string;
  /** The session's taint when the call was decided. */
  readonly taint?: readonly string[];
  /** The approvals that it used up. */
  readonly approvals?: readonly string[];
  readonly program?: string;
  readonly shadow?: Pick<Decision, "verdict" | "reason" | "rule">;
}

export interface CallBody extends CheckSummary, Omit<ToolCall, "id">, Pick<Decision, "message" | "approvers"> {
  readonly kind: "call";
  /** Its place among the calls of the session and its sub-agents, from 1. Absent where the policy was not asked. */
  readonly step?: number;
  /** Its arguments were left out. */
  readonly concealed?: true;
  readonly origins?: readonly ArgumentOrigin[];
  /** The host put the `ask` to the user itself. A result that is no error shows a Yes. */
  readonly hostAsked?: true;
}

export interface ResultBody {
  readonly kind: "result";
  readonly call: string;
  /** Of its call. Absent where the session did not let that through. */
  readonly step?: number;
  readonly tool?: string;
  readonly action: string | null;
  /** Only with `record: all`. */
  readonly output?: unknown;
  readonly concealed?: true;
  readonly error?: true;
  readonly spent?: Spent;
}

/** Something untrusted reached the agent by no tool call. */
export interface TaintBody {
  readonly kind: "taint";
  readonly channel: string;
  readonly output?: unknown;
}

/** Anything else that happened to a session, such as `approve` or `stop`. */
export interface NoteBody {
  readonly kind: "note";
  readonly name: string;
  readonly action?: string | null;
  readonly rule?: string | null;
  readonly data?: Dict;
}

export type EventBody = OpenBody | UserBody | CallBody | ResultBody | TaintBody | NoteBody;

export interface EventHead {
  /** Ids sort by time, and within a session as its events took effect. One serves as a cursor. */
  readonly id: string;
  /** ISO 8601, UTC. */
  readonly time: string;
  readonly session: string;
  /** The session at the top, which is itself unless it is a sub-agent. */
  readonly root: string;
  /** The sub-agents between the two, nearest first. */
  readonly above?: readonly string[];
  /** The channels with which this event tainted the session. */
  readonly tainted?: readonly string[];
}

export type HistoryEvent = EventHead & EventBody;
export type CallEvent = EventHead & CallBody;

/** A session with its sub-agents, as far as history has it. */
export interface SessionSummary extends Opening {
  readonly id: string;
  /** The name of the manifest. */
  readonly manifest: string;
  /** ISO 8601. */
  readonly began: string;
  readonly last: string;
  /** The start of the user's first words. */
  readonly prompt?: string;
  readonly calls: number;
  /** The calls with any verdict but `allow`. */
  readonly stopped: number;
  readonly taint: readonly string[];
  readonly spent: Money;
}
