import type { Output } from "../ir/action.js";
import { attempt } from "../ir/attempt.js";
import { member } from "../ir/data.js";
import { bind, holds, type Scope } from "../ir/evaluate.js";
import { definitionsOf, type Policy } from "../ir/policy.js";
import type { CallResult } from "./call.js";
import { partsOf } from "./provenance/output/parts.js";

/** Both of the last two are errors. Only of a call that the tool `refused` is it known that it changed nothing. */
export type ResultOutcome = "succeeded" | "refused" | "failed";

/** Text as it is, the text of an MCP result, and any other data as JSON. */
export function textOf(output: unknown): string {
  const parts = partsOf(output).filter((part) => part !== undefined);
  const texts = parts.filter((part) => typeof part === "string");
  if (texts.length > 0 || parts.length === 0) return texts.join("\n");
  if (parts[0] instanceof Error) return String(parts[0]);
  // One with a cycle must be taken in all the same.
  return (
    attempt(() => JSON.stringify(parts[0], (_, inner) => (typeof inner === "bigint" ? String(inner) : inner))) ?? ""
  );
}

export function outcomeOf({ output, error }: CallResult, declared: Output | undefined, scope: Scope): ResultOutcome {
  if (error) return "failed";
  if (declared?.errorWhen && holds(declared.errorWhen, bind(scope, "text", textOf(output)))) {
    // Whoever writes an untrusted output could fake a refusal, and no output at all says nothing.
    return declared.trust === "untrusted" || output == null ? "failed" : "refused";
  }
  return member(output, "isError") === true ? "failed" : "succeeded";
}

/** Whether a result of this action is an error, for those who have no session to ask. */
export function isError(policy: Policy, action: string | null, result: CallResult): boolean {
  const { output } = policy.actions.find(({ name }) => name === action) ?? {};
  const definitions = output?.errorWhen ? definitionsOf(policy) : new Map();
  return outcomeOf(result, output, { request: {}, definitions }) !== "succeeded";
}
