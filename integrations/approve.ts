import { ApprovalRefused, type Check, type Runtime } from "../runtime/index.js";

/** Whether the person who uses the agent may answer. An `ask` that names approvers needs their credentials. */
export function isForUser(check: Check): check is Check & { readonly approval: string } {
  return check.verdict === "ask" && check.approval !== undefined && !check.approvers?.length;
}

/** Passes on the user's consent. If the approval was answered or lapsed meanwhile, the next check says so. */
export async function approveForUser(runtime: Runtime, approval: string): Promise<void> {
  try {
    await runtime.approvals.approve(approval);
  } catch (error) {
    if (!(error instanceof ApprovalRefused)) throw error;
  }
}
