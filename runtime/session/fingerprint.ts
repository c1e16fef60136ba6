import { isDict } from "../../ir/data.js";
import { type Decision, refusal } from "../../ir/decision.js";
import { MAX_REQUEST_BYTES, MAX_REQUEST_DEPTH } from "../../ir/limits.js";
import type { ToolCall } from "../call.js";
import { sha256 } from "../digest.js";

export const MAX_ID_LENGTH = 512;

class Unfit extends Error {}

/** The same text for equal JSON, in whatever order its keys came, and another for any other. */
function canonical(value: unknown, levels: number): string {
  if (typeof value === "string") return `${value.length}"${value}`;
  if (value == null || typeof value === "number" || typeof value === "boolean") return `${value ?? null};`;
  if (levels === 0) throw new Unfit(`The call is nested more than ${MAX_REQUEST_DEPTH} deep.`);
  let text: string;
  if (Array.isArray(value)) {
    text = "[";
    for (let index = 0; index < value.length; index++) text = bounded(text + canonical(value[index], levels - 1));
  } else if (isPlain(value)) {
    text = "{";
    for (const key of sortedKeys(value)) {
      const member = value[key];
      if (member !== undefined) text = bounded(`${text}${key.length}"${key}${canonical(member, levels - 1)}`);
    }
  } else {
    // A URL, a Map or a Buffer would look empty to every rule, yet reach the tool with its content.
    throw new Unfit("The call holds a value that is not JSON.");
  }
  return `${text}]`;
}

/** By insertion where they are few: the built-in sort alone would take a tenth of a check. */
function sortedKeys(value: object): string[] {
  const keys = Object.keys(value);
  if (keys.length > 16) return keys.sort();
  for (let next = 1; next < keys.length; next++) {
    const key = keys[next] as string;
    let place = next;
    for (; place > 0 && key < (keys[place - 1] as string); place--) keys[place] = keys[place - 1] as string;
    keys[place] = key;
  }
  return keys;
}

function isPlain(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object") return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

function bounded(text: string, bytes: number = text.length): string {
  if (bytes > MAX_REQUEST_BYTES) throw new Unfit(`The call is larger than ${MAX_REQUEST_BYTES / 2 ** 20} MiB.`);
  return text;
}

export function digestOf(value: unknown): string {
  const text = canonical(value, MAX_REQUEST_DEPTH);
  if (3 * text.length > MAX_REQUEST_BYTES) bounded(text, Buffer.byteLength(text));
  // Lone surrogates would all hash alike.
  return sha256(text.isWellFormed() ? text : JSON.stringify(text));
}

const CALL_FIELDS = ["id", "tool", "args", "context", "usage", "task", "alternatives"];
const USAGE_FIELDS = ["model", "inputTokens", "maxOutputTokens"];

function hasOnly(value: unknown, fields: readonly string[]): boolean {
  if (!isDict(value)) return false;
  for (const key in value) if (!fields.includes(key)) return false;
  return true;
}

/** A misspelt field is refused: `arguments` for `args` would have the call judged without them. */
function requireShape(call: ToolCall): void {
  if (!hasOnly(call, CALL_FIELDS) || typeof call.tool !== "string") {
    throw new Unfit("A call is an object with a tool's name, and optionally id, args, context and usage.");
  }
  const { id, context, usage, task } = call;
  if (task != null && !(typeof task === "string" && task.length <= MAX_ID_LENGTH)) {
    throw new Unfit(`A call's task is text of at most ${MAX_ID_LENGTH} characters.`);
  }
  if (id != null && !(typeof id === "string" && id !== "" && id.length <= MAX_ID_LENGTH)) {
    throw new Unfit(`A call's id is text of 1 to ${MAX_ID_LENGTH} characters.`);
  }
  if (context != null && !isDict(context)) throw new Unfit("A call's context is an object.");
  if (usage != null && !hasOnly(usage, USAGE_FIELDS)) {
    throw new Unfit(`A call's usage is an object with any of ${USAGE_FIELDS.join(", ")}.`);
  }
}

/** What tells this call from any other, or the refusal of a call that sessions do not take. */
export function fingerprint(call: ToolCall): string | Decision {
  try {
    requireShape(call);
    return digestOf([call.tool, call.args ?? {}, call.context, call.usage]);
  } catch (error) {
    if (error instanceof Unfit) return refusal("INVALID_REQUEST", error.message);
    throw error;
  }
}
