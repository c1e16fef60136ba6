import { isUser, USER_ROLE } from "../runtime/approvals/roles.js";
import { ApprovalRefused, type Approvals, type Check, type Session } from "../runtime/index.js";
import { shellWord } from "./local/shell-word.js";

/** A runtime, or the client of a server. */
export interface Answerable {
  readonly approvals: Pick<Approvals, "get" | "approve" | "reject">;
}

/** Where approvals are kept. */
export type ApprovalStore = { readonly folder?: string; readonly redis?: unknown };

/** What a person runs to grant an approval. The address of Redis may hold a password, and a model reads this. */
export function approvalCommand(approval: string, { folder = "", redis }: ApprovalStore): string {
  return `ahc approvals approve ${approval} ${redis ? "--redis URL" : `--state ${shellWord(folder)}`}`;
}

/** What these sessions have read. A call that passed, and then waited for another's approval, holds only while it stays. */
export async function exposureOf(sessions: readonly Session[]): Promise<string> {
  const statuses = await Promise.all(sessions.map((session) => session.status()));
  return JSON.stringify(statuses.map(({ taint, data }) => [taint, data]));
}

/** Whether the call waits for an answer that the person who uses the agent may give. Other roles need credentials. */
export async function isForUser(runtime: Answerable, { approval, approvers = [] }: Check): Promise<boolean> {
  if (approval === undefined) return false;
  if (approvers.length === 0) return true;
  return approvers.includes(USER_ROLE) && (await runtime.approvals.get(approval))?.approvedBy.some(isUser) === false;
}

/** Passes on the user's consent, and tells whether it was taken. If the approval has lapsed, the next check says so. */
export async function approveForUser(
  runtime: Answerable,
  { approval = "" }: Pick<Check, "approval">,
): Promise<boolean> {
  try {
    await runtime.approvals.approve(approval);
    return true;
  } catch (error) {
    if (!(error instanceof ApprovalRefused)) throw error;
    return false;
  }
}
