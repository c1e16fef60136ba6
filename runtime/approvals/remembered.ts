import type { Json, State } from "../state.js";
import type { Transaction } from "../stores/store.js";
import { isEnrolled } from "./approvers.js";
import type { Approver, Memo } from "./record.js";
import { isUser } from "./roles.js";

// The approvals that a session remembers, for rules with `remember`.

const KEY = "remembered";
/** Past this the oldest is forgotten, and so asked again. */
const MAX_REMEMBERED = 1024;

/** `approvers` are the enrolled people on whose word it rests. */
type RememberedApproval = { readonly digest: string; readonly tainted: boolean; readonly approvers: readonly string[] };
type Remembered = { readonly policy: string; readonly entries: readonly RememberedApproval[] };

function entriesUnder(session: State, policy: string): readonly RememberedApproval[] {
  const remembered = session.get(KEY) as Remembered | undefined;
  return remembered?.policy === policy ? remembered.entries : [];
}

/** So that going back to an earlier policy does not bring its approvals back. */
export function forgetOtherPolicies(session: State, policy: string): void {
  const remembered = session.get(KEY) as Remembered | undefined;
  if (remembered && remembered.policy !== policy) session.delete(KEY);
}

export function remember(session: State, policy: string, memo: Memo, approvedBy: readonly Approver[]): void {
  const { digest, tainted } = memo;
  const approvers = approvedBy.filter((person) => !isUser(person)).map(({ name }) => name);
  const others = entriesUnder(session, policy).filter((entry) => entry.digest !== digest || entry.tainted !== tainted);
  const entries = [...others, { digest, tainted, approvers }].slice(-MAX_REMEMBERED);
  session.set(KEY, { policy, entries } as Json);
}

/** A Yes from before any taint does not hold under taint, and none holds once an approver of it is revoked. */
export function isRemembered(transaction: Transaction, session: State, policy: string, memo: Memo): boolean {
  return entriesUnder(session, policy).some(
    ({ digest, tainted, approvers }) =>
      digest === memo.digest && (tainted || !memo.tainted) && approvers.every((name) => isEnrolled(transaction, name)),
  );
}
