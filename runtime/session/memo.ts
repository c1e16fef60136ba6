import type { Decision } from "../../ir/decision.js";
import { evaluate, holds } from "../../ir/evaluate.js";
import type { Memo } from "../approvals/record.js";
import type { PreparedCall } from "../ledger/ledger.js";
import { digestOf } from "./fingerprint.js";

/** What a Yes to this `ask` is remembered by. Undefined if its rule does not remember, or the value is missing. */
export function memoOf({ call, requests }: PreparedCall, { reason, rule }: Decision): Memo | undefined {
  const remembered = reason === "RULE_MATCHED" && call?.action.remembered?.find((each) => each.rule === rule);
  if (!call || !remembered) return undefined;
  const { values, isMissing, written } = remembered;
  // Each caller and each spelling of the call may give another value, and all of them must be the same again.
  const digests = new Set<string>();
  for (const request of requests) {
    const scope = { request, definitions: call.scope.definitions };
    if (holds(isMissing, scope)) return undefined;
    digests.add(digestOf(values?.map((value) => evaluate(value, scope)) ?? [request.tool, request.args ?? {}]));
  }
  return { digest: digestOf([rule, ...digests]), tainted: call.tainted, subject: written.text };
}
