import { USER_ROLE } from "../runtime/approvals/roles.js";
import type { Check, Runtime, Session, ToolCall } from "../runtime/index.js";

/** Answers a pending approval as one person for each role that it names. */
export async function answerAsk(
  { approvals }: Runtime,
  { approval = "", approvers = [] }: Check,
  answer: "approve" | "reject",
  remember?: boolean,
): Promise<void> {
  for (const [index, role] of (approvers.length === 0 ? [USER_ROLE] : approvers).entries()) {
    const credential = role === USER_ROLE ? undefined : await approvals.enroll(`simulated approver ${index}`, [role]);
    if (answer === "reject") return void (await approvals.reject(approval, credential));
    await approvals.approve(approval, credential, { remember });
  }
}

/** Has each `ask` approved, and gives the check after the last. */
export async function approveAsks(runtime: Runtime, session: Session, call: ToolCall, first: Check): Promise<Check> {
  let check = first;
  while (check.approval) {
    await answerAsk(runtime, check, "approve");
    check = await session.check(call);
  }
  return check;
}
