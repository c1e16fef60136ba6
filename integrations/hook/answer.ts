import type { Check } from "../../runtime/call.js";
import type { StateLocation } from "../../runtime/location.js";
import type { AgentCall, HookAnswer } from "../agents/agent.js";
import { approvalCommand } from "../approve.js";

/** What one manifest says of one call. */
export interface JudgedCall {
  readonly call: AgentCall;
  readonly check: Check;
}

export const isRefused = ({ check }: JudgedCall): boolean => check.verdict !== "allow" && check.verdict !== "ask";

function why({ call: { args }, check: { message, rule, reason } }: JudgedCall, isOneOfMany: boolean): string {
  const subject = isOneOfMany && (args.file_path ?? args.url ?? args.path ?? args.command);
  return `${subject ? `${subject}: ` : ""}${message} (ahc: ${rule ?? reason})`;
}

/** The strictest of the findings. */
export function answerFor(findings: readonly JudgedCall[], isOneOfMany: boolean, location: StateLocation): HookAnswer {
  const refused = findings.find(isRefused);
  if (refused) return { verdict: "deny", reason: why(refused, isOneOfMany) };
  const waiting = findings.flatMap((finding) => {
    const { approval, approvers } = finding.check;
    if (!approval) return [];
    const whose = approvers?.length ? approvers.join(" and ") : "the user";
    const how = `given in their own terminal with: ${approvalCommand(approval, location)}`;
    return `${why(finding, isOneOfMany)} It needs the approval of ${whose}, ${how}\n`;
  });
  if (waiting.length > 0) return { verdict: "deny", reason: `${waiting.join("")}Then make the same call again.` };
  const asks = findings.filter(({ check }) => check.verdict === "ask").map((finding) => why(finding, isOneOfMany));
  if (asks.length > 0) return { verdict: "ask", reason: [...new Set(asks)].join("\n") };
  const note = findings.find(({ check }) => check.note)?.check.note;
  return { verdict: "allow", note: note && `The call was approved with this note: ${note}` };
}
