import type { Policy } from "../../ir/policy.js";
import type { Approver } from "../../runtime/approvals/record.js";
import { rolesFilled } from "../../runtime/approvals/roles.js";
import type { Store } from "../../runtime/stores/store.js";
import { digestOf, type RegisteredProgram } from "./entry.js";
import { isIntact } from "./signature.js";

/** The store's space for what an edit of the folder must not forge or undo: reviews and revocations. */
export const PROGRAMS = "programs";

/** Why a program of each status does not run by name. */
export const OBSTACLES = {
  proposed: "It has not been reviewed.",
  reviewed: "It has not been accepted.",
  rejected: "It was rejected.",
  revoked: "It was revoked.",
  edited: "It was changed after it was signed.",
  untrusted: "The manifest does not list the key that signed it in programs.keys.",
  underreviewed: "Its reviewers do not fill the roles in programs.reviewers.",
  expired: "It has expired.",
} as const;

export type Status = keyof typeof OBSTACLES | "accepted";

export interface StatusOptions {
  readonly policy?: Policy;
  /** Without it, a revocation is known only from the folder. */
  readonly store?: Store;
  /** Seconds since 1970. */
  readonly now?: number;
}

export function areEnough(reviewers: readonly Approver[], policy: Policy | undefined): boolean {
  const roles = policy?.programs?.reviewers ?? [];
  return reviewers.length > 0 && rolesFilled(roles, reviewers) === roles.length;
}

export async function statusOf(
  entry: RegisteredProgram,
  { policy, store, now = Date.now() / 1000 }: StatusOptions,
): Promise<Status> {
  const { acceptance, closed, reviews } = entry;
  if (closed) return closed.as;
  if (!acceptance) return reviews.some(({ digest }) => digest === digestOf(entry)) ? "reviewed" : "proposed";
  if (!isIntact(entry, acceptance)) return "edited";
  const revocation = `revoked:${acceptance.signature}`;
  if (await store?.read((transaction) => transaction.space(PROGRAMS).get(revocation))) return "revoked";
  if (!policy?.programs?.keys.includes(acceptance.key)) return "untrusted";
  if (!areEnough(acceptance.reviewers, policy)) return "underreviewed";
  return acceptance.expires && now * 1000 >= Date.parse(acceptance.expires) ? "expired" : "accepted";
}
