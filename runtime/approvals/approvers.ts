import { sha256 } from "../digest.js";
import type { Store, Transaction } from "../stores/store.js";
import type { Approver } from "./record.js";
import { isUser, personKey, USER_ROLE } from "./roles.js";

// The people who are enrolled. Of a credential only its digest is kept.

const APPROVERS = "approvers";

export function approverByDigest(transaction: Transaction, digest: string): Approver | undefined {
  return transaction.space(APPROVERS).get(`credential:${digest}`) as Approver | undefined;
}

export function isEnrolled(transaction: Transaction, name: string): boolean {
  return transaction.space(APPROVERS).get(`person:${personKey(name)}`) !== undefined;
}

export function addApprover(transaction: Transaction, { name, roles }: Approver, credential: string): void {
  const digest = sha256(credential);
  removeApprover(transaction, name);
  transaction.space(APPROVERS).set(`person:${personKey(name)}`, digest);
  transaction.space(APPROVERS).set(`credential:${digest}`, { name, roles: [...roles] });
}

/** Whether there was one. */
export function removeApprover(transaction: Transaction, name: string): boolean {
  const people = transaction.space(APPROVERS);
  const digest = people.get(`person:${personKey(name)}`);
  if (digest === undefined) return false;
  people.delete(`person:${personKey(name)}`);
  people.delete(`credential:${digest}`);
  return true;
}

export async function approversIn(store: Store): Promise<Approver[]> {
  const entries = await store.entries(APPROVERS);
  return entries.flatMap(([key, value]) => (key.startsWith("credential:") ? (value as unknown as Approver) : []));
}

/** In 0.1.0 `user` was a role like any other. A rule that names it would now pass on another person's word. */
export async function refuseEnrolledUsers(store: Store): Promise<void> {
  const names = (await approversIn(store)).filter(isUser).map(({ name }) => JSON.stringify(name));
  if (names.length === 0) return;
  throw new Error(
    `The store has the role "${USER_ROLE}" enrolled for ${names.join(", ")}, and that now means the person in the conversation. ` +
      "Rename the role in the manifest, then run `ahc approvals enroll NAME --role NEW_ROLE` or `ahc approvals revoke NAME` for each.",
  );
}
