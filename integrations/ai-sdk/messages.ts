import { isDeepStrictEqual } from "node:util";
import { type Dict, isDict, member } from "../../ir/data.js";
import { noteForAgent } from "../../runtime/call.js";
import { type MessagePart, userParts } from "../guard/history.js";
import type { FrameworkCall } from "../guard/prepare.js";

function partsOf(message: unknown, type: string): Dict[] {
  const content = member(message, "content");
  return Array.isArray(content) ? content.filter((part) => isDict(part) && part.type === type) : [];
}

const allParts = (messages: readonly unknown[], type: string): Dict[] =>
  messages.flatMap((message) => partsOf(message, type));

export function readMessage(message: Dict): MessagePart[] {
  if (message.role === "user") return userParts(message.content);
  return partsOf(message, "tool-result")
    .filter(({ output }) => member(output, "type") !== "execution-denied")
    .map(({ toolName, output }) => ({ tool: String(toolName), output: member(output, "value") ?? output }));
}

export type ModelOutput = { readonly type: string; readonly value?: unknown };

/** What the model reads of an output: as the tool has put it, else as the SDK would, and then an approver's note. */
export function toModelOutput(output: unknown, own: ModelOutput | undefined, note: string | undefined): ModelOutput {
  const plain = own ?? { type: typeof output === "string" ? "text" : "json", value: output ?? null };
  if (!note) return plain;
  const [{ type, value }, text] = [plain, noteForAgent(note)];
  if (type === "content") return { ...plain, value: [...(value as unknown[]), { type: "text", text }] };
  if (type !== "text" && type !== "json") return plain;
  return { ...plain, type: "text", value: `${type === "text" ? value : JSON.stringify(value)}\n\n${text}` };
}

function isSameCall(part: Dict | undefined, { tool, input }: FrameworkCall): boolean {
  return part?.toolName === tool && isDeepStrictEqual(part.input, input);
}

/** The id of the SDK's approval, if the messages end with the user granting this very call. */
export function consentTo(call: FrameworkCall, messages: readonly unknown[]): string | undefined {
  const last = messages.at(-1);
  const isForCall = (part: Dict): boolean => part.toolCallId === call.id;
  const granted = partsOf(last, "tool-approval-response").filter(({ approved }) => approved === true);
  if (member(last, "role") !== "tool" || granted.length === 0) return undefined;
  if (partsOf(last, "tool-result").some(isForCall)) return undefined;
  const request = allParts(messages, "tool-approval-request").findLast(isForCall);
  // An automatic approval is a program's, not the user's.
  if (!request || request.isAutomatic || !isSameCall(allParts(messages, "tool-call").findLast(isForCall), call))
    return undefined;
  return granted.some(({ approvalId }) => approvalId === request.approvalId) ? String(request.approvalId) : undefined;
}

/** The user's answer to the latest request about this call, if they have given one. */
export function answerTo({ id, tool }: FrameworkCall, messages: readonly unknown[]): boolean | undefined {
  const isForCall = ({ toolCallId }: Dict): boolean => toolCallId === id;
  if (allParts(messages, "tool-call").findLast(isForCall)?.toolName !== tool) return undefined;
  const request = allParts(messages, "tool-approval-request").findLast(isForCall);
  const responses = allParts(messages, "tool-approval-response");
  return responses.find(({ approvalId }) => approvalId === request?.approvalId)?.approved as boolean | undefined;
}
