import { isDict, isFilled, isKind, isNumber, member, stringsIn } from "../../ir/data.js";
import type { ParseShape, Type } from "../../ir/expression.js";
import { compileGlob, matchesParts } from "../../ir/glob.js";
import { PARSERS } from "../../ir/parsed/parsers.js";
import { isWhollyParsed, parseShape } from "../../ir/parsed/shape.js";
import { compileRegex } from "../../ir/regex.js";
import { isRequest } from "../../ir/request.js";
import { canonicalName, codePointLength, lowerAscii, mayHoldLink } from "../../ir/text.js";
import type { View, Views } from "./engine/view.js";

type List = readonly unknown[];
type Reader = (value: unknown) => unknown;

const NOTHING: List = [];

/** As `read` takes it: `string`, or `string[]` for a list. */
export function typeName(type: Type): string {
  return typeof type === "string" ? type : `${typeName(type.list)}[]`;
}

const asList = (value: unknown): List => (Array.isArray(value) ? value : NOTHING);
const asText = (value: unknown): string => (typeof value === "string" ? value : "");

const READERS: ReadonlyMap<string, Reader> = new Map<string, Reader>([
  ["string", (value) => (typeof value === "string" ? value.toWellFormed() : "")],
  ["number", (value) => (isNumber(value) ? value : 0)],
  ["bool", (value) => value === true],
  ["data", (value) => value],
  ["data[]", asList],
]);

/** What is absent or mistyped reads as the empty value of the type. A list is copied only if an item changes. */
export function readerOf(type: string): Reader {
  const known = READERS.get(type);
  if (known) return known;
  if (!type.endsWith("[]")) throw new Error(`There is no type ${type}.`);
  const readItem = readerOf(type.slice(0, -2));
  return (value) => {
    const items = asList(value);
    for (let index = 0; index < items.length; index++) {
      if (readItem(items[index]) !== items[index]) return Array.from(items, readItem);
    }
    return items;
  };
}

function view(kind: View["kind"], run: View["run"], prepare?: View["prepare"]): View {
  return { kind, inputs: run.length, run, prepare };
}

const apply = (value: unknown, prepared: Reader): unknown => prepared(value);
const shapeOf = (json: string): ParseShape => JSON.parse(json);

/** The input relations of a policy program. None knows of the policy. */
export const VIEWS: Views = new Map<string, View>([
  ["request", { kind: "function", inputs: 0, readsQuery: true, run: (request: unknown) => request }],
  ["well_formed", view("test", isRequest)],
  ["field", view("function", member)],
  ["key", view("generator", (value: unknown) => (isDict(value) ? Object.keys(value) : NOTHING))],
  ["item", view("generator", asList)],
  ["read", view("function", apply, readerOf)],
  ["filled", view("test", isFilled)],
  ["is_string", view("test", (value: unknown) => isKind(value, "string"))],
  ["is_number", view("test", isNumber)],
  ["is_int", view("test", (value: unknown) => isKind(value, "int"))],
  ["is_bool", view("test", (value: unknown) => isKind(value, "bool"))],
  ["is_list", view("test", Array.isArray)],
  ["is_dict", view("test", isDict)],

  ["add", view("function", (left: number, right: number) => left + right)],
  ["subtract", view("function", (left: number, right: number) => left - right)],
  ["multiply", view("function", (left: number, right: number) => left * right)],

  ["size", view("function", (list: unknown) => asList(list).length)],
  ["append", view("function", (list: unknown, item: unknown) => [...asList(list), item])],
  ["concat", view("function", (left: unknown, right: unknown) => asList(left).concat(asList(right)))],
  [
    "same_list",
    view("test", (left: List, right: List) => left.length === right.length && left.every((x, at) => x === right[at])),
  ],

  ["starts_with", view("test", (text: string, part: string) => text.startsWith(part))],
  ["ends_with", view("test", (text: string, part: string) => text.endsWith(part))],
  ["contains", view("test", (text: string, part: string) => text.includes(part))],
  ["matches", view("test", apply, compileRegex)],
  ["glob", view("test", apply, compileGlob)],
  ["fits", view("test", (name: unknown, parts: string[]) => matchesParts(asText(name), parts))],
  ["length", view("function", codePointLength)],
  ["lower_ascii", view("function", lowerAscii)],
  ["canonical", view("function", canonicalName)],
  ["strings", view("function", stringsIn)],
  ["may_hold_link", view("test", (value: unknown) => stringsIn([value]).some(mayHoldLink))],

  [
    "parse",
    view(
      "function",
      (value: unknown, context: unknown, shape: ParseShape) =>
        parseShape(value, shape, isDict(context) ? context : undefined, PARSERS),
      shapeOf,
    ),
  ],
  ["wholly_parsed", view("test", isWhollyParsed, shapeOf)],
]);
