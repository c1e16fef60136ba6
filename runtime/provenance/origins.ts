import { isDict } from "../../ir/data.js";
import type { Request } from "../../ir/request.js";
import type { State } from "../state.js";
import { type Memory, memoryToRead } from "./storage/memory.js";
import { type OutputOrigin, Outputs } from "./storage/outputs.js";
import { wordsOf } from "./text/words.js";
import { isSaid, originOf } from "./untrusted.js";
import { isInContext, isVouched } from "./vouchers.js";

// Where arguments came from, for history. No decision reads any of this.

const MOST_VALUES = 64;
/** The addresses and links in a longer text. */
const ADDRESS = /[^\s<>"'()]{0,200}(?:\w@\w|:\/\/)[^\s<>"'()]{0,500}[\w/]/g;
const MOST_SEARCHED = 4096;

/** Where one value among a call's arguments had stood before. */
export interface ArgumentOrigin {
  /** Such as `to[0]` or `address.city`. */
  readonly path: string;
  /** The user's words, the host's context, an earlier output, or none of them, so that the `agent` wrote it. */
  readonly from: "user" | "context" | "output" | "agent";
  /** It is the user's or the host's, or the output does not taint. */
  readonly trusted: boolean;
  /** Of the output. For one that came by no call, `tool` is its channel and `step` the latest before it. */
  readonly tool?: string;
  readonly channel?: string;
  readonly step?: number;
  /** Only an address or a link inside the value came from there. */
  readonly partly?: true;
}

/** The outputs that the policy itself has no need to look up. */
export const otherOutputs = new Outputs("others", "others-origins");

/** The first output in which the text stood. */
function sourceOf(memory: Memory, text: string): OutputOrigin | undefined {
  const [untrusted, other] = [originOf(memory, text), otherOutputs.find(memory, wordsOf(memory.seed, text))];
  return untrusted && other ? (other.step < untrusted.step ? other : untrusted) : (untrusted ?? other);
}

/** Whether the user or any output has had these words. */
export function wasRead(state: State, text: string): boolean {
  const memory = memoryToRead(state);
  return isSaid(memory, text) || sourceOf(memory, text) !== undefined;
}

function originOfValue(memory: Memory, path: string, value: string | number, request: Request): ArgumentOrigin {
  const text = String(value);
  const standard = { type: typeof value === "number" ? "float" : "str", source: "user" } as const;
  const isUsers = (one: string | number): boolean =>
    isVouched(memory, one, standard, { request, definitions: new Map() });
  // In an address the punctuation matters.
  if (isUsers(value) || (/^[\p{L} ]+$/u.test(text) && isSaid(memory, text)))
    return { path, from: "user", trusted: true };
  if (isInContext(memory, text)) return { path, from: "context", trusted: true };
  const whole = sourceOf(memory, text);
  const addresses = whole || !/\s/.test(text) ? [] : (text.match(ADDRESS) ?? []).filter((one) => !isUsers(one));
  const parts = addresses.flatMap((one) => sourceOf(memory, one) ?? []);
  const source = whole ?? parts.find(({ trusted }) => !trusted) ?? parts[0];
  if (!source) return { path, from: "agent", trusted: false };
  const { tool, channel, step, trusted = false } = source;
  return { path, from: "output", trusted, tool, channel, step, ...(!whole && { partly: true }) };
}

/** For the first texts and numbers among the arguments. */
export function originsOf(state: State, request: Request): ArgumentOrigin[] {
  const memory = memoryToRead(state);
  const origins: ArgumentOrigin[] = [];
  const visit = (value: unknown, path: string): void => {
    if (origins.length >= MOST_VALUES) return;
    if (Array.isArray(value)) for (const [index, item] of value.entries()) visit(item, `${path}[${index}]`);
    else if (isDict(value)) for (const key of Object.keys(value)) visit(value[key], path ? `${path}.${key}` : key);
    else if (typeof value === "number") origins.push(originOfValue(memory, path, value, request));
    else if (typeof value === "string" && value !== "")
      origins.push(originOfValue(memory, path, value.slice(0, MOST_SEARCHED), request));
  };
  visit(request.args, "");
  return origins;
}
