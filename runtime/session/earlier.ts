import { USER_ROLE } from "../approvals/roles.js";
import type { Check, Observation } from "../call.js";
import type { Transaction } from "../stores/store.js";
import { readCall, updateCall } from "./calls.js";
import type { CheckInput } from "./services.js";

function asksUser({ approval, approvers = [] }: Check): boolean {
  return approval !== undefined && (approvers.length === 0 || approvers.includes(USER_ROLE));
}

/** Adds to a check what became of its id before, for a host that runs a step again when it resumes. */
export function withEarlier(transaction: Transaction, input: CheckInput, decide: () => Observation): Observation {
  if (input.call.id == null) return decide();
  const [session, key] = [transaction.space(input.stored.space), input.stored.callPrefix + input.id];
  const before = readCall(session, key);
  const observed = decide();
  const after = before?.asked || (!before?.admitted && asksUser(observed.check)) ? readCall(session, key) : undefined;
  if (after && !after.asked) updateCall(session, key, { ...after, asked: true });
  if (!before) return observed;
  const earlier = {
    asked: before.asked === true,
    ran: before.admitted?.recorded === true,
    differs: before.fingerprint !== input.fingerprint,
  };
  return Object.values(earlier).includes(true) ? { ...observed, check: { ...observed.check, earlier } } : observed;
}
