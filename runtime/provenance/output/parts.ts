import { type Dict, isDict, member } from "../../../ir/data.js";
import { decodeEscapes } from "../text/escapes.js";
import { looksLikeYaml, parseYaml } from "./block-yaml.js";
import { looksLikeLiteral, parseLiteral } from "./literal.js";

const RESULT_KEYS = ["content", "structuredContent", "isError", "_meta", "resultType"];
const BLOCK_KEY = /^(?:type|text|data|mimeType|resource|uri|name|title|description|size|annotations|_meta)$/;
const MEDIA_TYPES: readonly unknown[] = ["image", "audio", "resource", "resource_link"];
/** YAML reads these unlike JSON or Python, so with them a string in a damaged literal could pass for a record. */
const READ_OTHERWISE = /['\\#]/;

function isBlock(block: unknown): boolean {
  const type = member(block, "type");
  return type === "text" ? typeof member(block, "text") === "string" : MEDIA_TYPES.includes(type);
}

function blockToParts(block: unknown): unknown[] {
  const inner = member(block, "resource") ?? block;
  return ["text", "uri", "name", "title", "description"].flatMap((key) => member(inner, key) ?? []);
}

/** The texts and JSON values that an output is made of: itself, unless it is MCP content. */
export function partsOf(output: unknown): unknown[] {
  if (Array.isArray(output) && output.length > 0 && output.every(isOnlyBlock)) return output.flatMap(blockToParts);
  if (!isDict(output) || !Object.keys(output).every((key) => RESULT_KEYS.includes(key))) return [output];
  const { content = [], structuredContent } = output;
  const isResult = Array.isArray(content) && content.every(isBlock);
  return isResult ? [...content.flatMap(blockToParts), structuredContent] : [output];
}

/** A bare list of records may have a `type` and a `text` too, but has other fields beside them. */
function isOnlyBlock(block: unknown): boolean {
  return isBlock(block) && !Object.keys(block as object).some((key) => !BLOCK_KEY.test(key));
}

/** Each distinct scalar as text, and with `withKeys` each key. It ends on cycles, and nests as deep as the value does. */
export function textsIn(value: unknown, withKeys: boolean): string[] {
  const texts = new Set<string>();
  const pending = new Set<object>();
  const take = (next: unknown): void => {
    if (typeof next === "object") {
      if (next !== null && !ArrayBuffer.isView(next)) pending.add(next);
    } else if (next !== undefined && typeof next !== "function") texts.add(String(next));
  };
  const takeMember = (inner: unknown, key: unknown): void => {
    if (withKeys) take(key);
    take(inner);
  };
  take(value);
  for (const next of pending) {
    const json = (next as { toJSON?: unknown }).toJSON;
    if (typeof json === "function") take(json.call(next));
    else if (Array.isArray(next) || next instanceof Set) for (const item of next) take(item);
    else if (next instanceof Map) next.forEach(takeMember);
    else {
      if (next instanceof Error) take(next.message);
      for (const key of Object.keys(next)) takeMember((next as Dict)[key], key);
    }
  }
  return [...texts];
}

function asLiteral(part: unknown): unknown {
  return typeof part === "string" && looksLikeLiteral(part) ? (parseLiteral(part) ?? part) : part;
}

/** The passages of a trusted output. */
export function vouchingTexts(parts: readonly unknown[]): string[] {
  return textsIn(parts.map(asLiteral), true);
}

/** The stretches between quotes that hold a backslash. */
function escapedStrings(literal: string): string[] {
  const strings: string[] = [];
  const rest = /(?:\\+"?[^"\\]*){1,1000}/y;
  for (let at = literal.indexOf("\\"); at >= 0; at = literal.indexOf("\\", rest.lastIndex)) {
    const start = Math.max(literal.lastIndexOf('"', at), rest.lastIndex);
    rest.lastIndex = at;
    rest.test(literal);
    strings.push(literal.slice(start, rest.lastIndex));
  }
  return strings;
}

/** All that a reader could take from an output: text with escapes counts both as written and as meant. */
export function readableTexts(parts: readonly unknown[]): string[] {
  const texts: string[] = [];
  for (const text of textsIn(parts, true)) {
    if (!text.includes("\\")) texts.push(text);
    else texts.push(decodeEscapes(text), /^\s*(?:\[\s*)?\{\s*"/.test(text) ? escapedStrings(text).join('"') : text);
  }
  return texts;
}

/** The data that a part holds. Only the part itself is parsed, never a string inside it. */
export function dataOf(part: unknown): unknown {
  if (typeof part !== "string") return part;
  if (looksLikeLiteral(part)) return parseLiteral(part) ?? (READ_OTHERWISE.test(part) ? undefined : parseYaml(part));
  return looksLikeYaml(part) ? parseYaml(part) : part.trim();
}
