import { isUser, USER_ROLE } from "../runtime/approvals/roles.js";
import { ApprovalRefused, type Check, type Runtime } from "../runtime/index.js";

/** Whether the call waits for an answer that the person who uses the agent may give. Other roles need credentials. */
export async function isForUser(runtime: Runtime, { approval, approvers = [] }: Check): Promise<boolean> {
  if (approval === undefined) return false;
  if (approvers.length === 0) return true;
  return approvers.includes(USER_ROLE) && (await runtime.approvals.get(approval))?.approvedBy.some(isUser) === false;
}

/** Passes on the user's consent. If the approval was answered or lapsed meanwhile, the next check says so. */
export async function approveForUser(runtime: Runtime, { approval = "" }: Check): Promise<void> {
  try {
    await runtime.approvals.approve(approval);
  } catch (error) {
    if (!(error instanceof ApprovalRefused)) throw error;
  }
}
