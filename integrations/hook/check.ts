import type { Policy } from "../../ir/policy.js";
import type { Check, ToolCall } from "../../runtime/call.js";
import { fingerprint } from "../../runtime/session/fingerprint.js";
import type { Session } from "../../runtime/session/session.js";
import type { Answer, ToolUse } from "../agents/agent.js";

const ID_SHOWN = 200;

/** Some gateways give many calls one id. With the digest each is decided by itself, and gets its own result. */
export function callId({ id, tool, args }: ToolUse): string | undefined {
  const digest = id && fingerprint({ tool, args, context: { id } });
  return id && typeof digest === "string" ? `${id.slice(0, ID_SHOWN)}:${digest.slice(0, 16)}` : id;
}

/** A repeated call keeps its verdict, which may be from before the session read something else. */
async function mayBeStale({ repeated, action }: Check, session: Session, { actions }: Policy): Promise<boolean> {
  if (!repeated) return false;
  const own = actions.find(({ name }) => name === action)?.output.channel;
  return (await session.status()).taint.some((channel) => channel !== own);
}

/** Throws on a fault. */
export async function checkCall(session: Session, policy: Policy, call: ToolCall): Promise<Check> {
  let check = await session.check(call, { hostAsks: true });
  if (await mayBeStale(check, session, policy)) {
    check = await session.check({ ...call, id: undefined }, { hostAsks: true });
  }
  if (check.reason === "ENGINE_ERROR") throw new Error(check.message);
  return check;
}

/** `storeOptions` name the store to `ahc approvals`. */
export function answerFor(
  { verdict, message, rule, reason, approval, approvers }: Check,
  storeOptions: string,
): Answer {
  if (verdict === "allow") return { verdict };
  const why = `${message} (ahc: ${rule ?? reason})`;
  if (!approval) return { verdict: verdict === "ask" ? "ask" : "deny", reason: why };
  const command = `ahc approvals approve ${approval} ${storeOptions}`;
  const how = `It needs the approval of ${approvers?.join(" and ")}, given in their own terminal with: ${command}`;
  return { verdict: "deny", reason: `${why} ${how}\nThen make the same call again.` };
}
