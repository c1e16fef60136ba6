import { type Dict, isDict, member } from "../../../ir/data.js";
import { decoded, firstOf, type LogEvent, type LoggedCall, listOf } from "./events.js";

// The messages of Chat Completions, Responses, Anthropic's Messages and OpenTelemetry differ only in their names.

const CALL = /(?:^|_)(?:call|tool_use)$|^tool-call$/;
const RESULT = /(?:call_output|call_response|tool.result)$/;
const TEXT = /^(?:input_|output_)?text$/;

const typeOf = (value: unknown): string => String(member(value, "type"));
const idOf = (value: unknown): unknown => firstOf(value, "call_id", "tool_call_id", "tool_use_id", "toolCallId", "id");

/** A message, or an item of Responses that stands by itself. */
export function isMessage(value: unknown): value is Dict {
  const type = typeOf(value);
  return typeof member(value, "role") === "string" || CALL.test(type) || RESULT.test(type) || type === "reasoning";
}

function textOf(part: unknown): string | undefined {
  const isText = TEXT.test(typeOf(part)) || member(part, "type") === undefined;
  const text = isDict(part) && isText ? firstOf(part, "text", "content") : part;
  return typeof text === "string" ? text : undefined;
}

/** Parts that are all text are the tool's text. */
function outputOf(content: unknown): unknown {
  const isText = (part: unknown): boolean => TEXT.test(typeOf(part));
  return Array.isArray(content) && content.length > 0 && content.every(isText)
    ? content.map(textOf).join("\n")
    : content;
}

function resultOf(item: unknown, id = idOf(item)): LogEvent {
  const output = outputOf(firstOf(item, "output", "content", "response", "result", "results", "outputs", "error"));
  const error = Boolean(firstOf(item, "is_error", "isError", "error")) || member(item, "status") === "failed";
  return { kind: "result", id, output, error };
}

function callsOf(item: unknown): LogEvent[] {
  const [type, id] = [typeOf(item), idOf(item)];
  const inner = firstOf(item, "function", "custom") ?? item;
  // A built-in tool of Responses is named by its item's type.
  const tool = firstOf(inner, "name", "toolName") ?? type.replace(/_call$/, "");
  const given = firstOf(inner, "arguments", "input", "args", "action", "operation");
  const isFreeform = type.startsWith("custom");
  const call = { kind: "call", id, tool, args: isFreeform ? { input: given } : decoded(given || {}) } as LoggedCall;
  // The provider ran it, and one item has both the call and its result.
  const isHosted = type.endsWith("_call") && type !== "tool_call" && member(item, "call_id") === undefined;
  return isHosted ? [call, resultOf(item)] : [call];
}

function eventsOfPart(part: unknown, role: unknown): LogEvent[] {
  if (RESULT.test(typeOf(part))) return [resultOf(part)];
  if (CALL.test(typeOf(part))) return callsOf(part);
  const text = textOf(part);
  return role === "user" && text ? [{ kind: "user", text }] : [];
}

export function eventsOfMessage(message: unknown): LogEvent[] {
  const role = member(message, "role");
  if (role === undefined) return eventsOfPart(message, role);
  const parts = listOf(firstOf(message, "parts", "content", "contents"));
  const isBareResult = (role === "tool" || role === "function") && !parts.some((part) => RESULT.test(typeOf(part)));
  if (isBareResult) return [resultOf(message)];
  const calls = listOf(decoded(firstOf(message, "tool_calls", "function_call")));
  return [...parts.flatMap((part) => eventsOfPart(part, role)), ...calls.flatMap(callsOf)];
}
