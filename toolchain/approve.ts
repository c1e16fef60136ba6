import { USER_ROLE } from "../runtime/approvals/roles.js";
import type { Check, Runtime, Session, ToolCall } from "../runtime/index.js";

/** Has each `ask` approved, by one person for each role that it names, and gives the check after the last. */
export async function approveAsks(
  { approvals }: Runtime,
  session: Session,
  call: ToolCall,
  first: Check,
): Promise<Check> {
  let check = first;
  while (check.approval) {
    const { approval, approvers = [] } = check;
    if (approvers.length === 0) await approvals.approve(approval);
    for (const [index, role] of approvers.entries()) {
      const credential = role === USER_ROLE ? undefined : await approvals.enroll(`simulated approver ${index}`, [role]);
      await approvals.approve(approval, credential);
    }
    check = await session.check(call);
  }
  return check;
}
