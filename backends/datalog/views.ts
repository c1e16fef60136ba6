import { field, literal, REQUEST } from "../../ir/construct.js";
import { at, indicesOf, isDict, isFilled, isKind, isNumber, keysIn, member, stringsIn } from "../../ir/data.js";
import { decimalSum } from "../../ir/decimal.js";
import type { Expression, ParseShape, Type } from "../../ir/expression.js";
import { OPERATORS } from "../../ir/operators.js";
import { PARSERS } from "../../ir/parsers.js";
import { compileRegex } from "../../ir/regex.js";
import { isRequest, type Request } from "../../ir/request.js";
import { isWhollyParsed, parseShape } from "../../ir/shape.js";
import { codePointLength, lowerAscii, mayBeEmail, mayBeUrl, mayHoldLink } from "../../ir/text.js";
import { substitute } from "../../ir/traverse.js";
import { compileGlob, matchesParts } from "../../parsed/glob.js";
import { calendarPart } from "../../parsed/time.js";
import { compileFacts } from "../typescript/facts.js";
import {
  asBool,
  asList,
  asNumber,
  asString,
  canonicalAmong,
  isInteger,
  sameList,
} from "../typescript/library/values.js";
import type { HostRelation, Views } from "./engine/view.js";

type List = readonly unknown[];
type Reader = (value: unknown) => unknown;

/** As `read` takes it: `string`, or `string[]` for a list. */
export function typeName(type: Type): string {
  return typeof type === "string" ? type : `${typeName(type.list)}[]`;
}

const READERS: ReadonlyMap<string, Reader> = new Map<string, Reader>([
  ["string", (value) => asString(value).toWellFormed()],
  ["number", asNumber],
  ["bool", asBool],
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

function view(kind: HostRelation["kind"], run: HostRelation["run"], prepare?: HostRelation["prepare"]): HostRelation {
  return { kind, inputs: run.length, run, prepare };
}

const apply = (value: unknown, prepared: Reader): unknown => prepared(value);
const shapeOf = (json: string): ParseShape => JSON.parse(json);

type Computation = (request: unknown, values: List) => unknown;

/** The language cannot build a list item by item, so that is a derived fact. */
function computationOf(json: string): Computation {
  const { variables, expression }: { variables: string[]; expression: Expression } = JSON.parse(json);
  // A fact reads only a request, so the values of its variables travel in `meta`, which no condition can read.
  const bound = field(REQUEST, "meta", { list: "data" });
  const closed = substitute(expression, (node) => {
    if (node.op !== "variable" || !variables.includes(node.name)) return undefined;
    return { op: "at", operands: [bound, literal(variables.indexOf(node.name))], type: node.type };
  });
  const valuesFor = compileFacts([{ name: "list", expression: closed }], new Map());
  return (request, values) => {
    const value = valuesFor({ ...(request as Request), meta: values })("list");
    if (value === undefined) throw new Error("A derived fact could not be computed.");
    return value;
  };
}

/** The value, which was read from the request by that name, if it is the request's own. */
function own(request: unknown, name: keyof Request, value: unknown): unknown {
  return value != null && isDict(request) && Object.hasOwn(request, name) ? value : null;
}

/** A function each, because JavaScript reads a property far quicker where it sees the name. */
const REQUEST_FIELDS: Record<keyof Request, (request: Request | undefined) => unknown> = {
  tool: (request) => own(request, "tool", request?.tool),
  args: (request) => own(request, "args", request?.args),
  actor: (request) => own(request, "actor", request?.actor),
  trust: (request) => own(request, "trust", request?.trust),
  taint: (request) => own(request, "taint", request?.taint),
  data: (request) => own(request, "data", request?.data),
  context: (request) => own(request, "context", request?.context),
  meta: (request) => own(request, "meta", request?.meta),
  sessionFacts: (request) => own(request, "sessionFacts", request?.sessionFacts),
};

export function isRequestField(name: string): boolean {
  return Object.hasOwn(REQUEST_FIELDS, name);
}

/** The input relations of a policy program. None knows of the policy. */
export const VIEWS: Views = new Map<string, HostRelation>([
  ["request", { kind: "function", inputs: 0, readsQuery: true, trivial: true, run: (request: unknown) => request }],
  ...Object.entries(REQUEST_FIELDS).map(([name, run]): [string, HostRelation] => [
    name,
    { kind: "function", inputs: 0, readsQuery: true, run },
  ]),
  ["well_formed", view("test", isRequest)],
  ["field", view("function", member)],
  ["key", view("generator", (value: unknown) => (isDict(value) ? Object.keys(value) : []))],
  ["item", { ...view("generator", asList), trivial: true }],
  ["read", view("function", apply, readerOf)],
  ["filled", view("test", isFilled)],
  ["is_string", view("test", (value: unknown) => isKind(value, "string"))],
  ["is_number", view("test", isNumber)],
  ["is_int", view("test", isInteger)],
  ["is_bool", view("test", (value: unknown) => isKind(value, "bool"))],
  ["is_list", view("test", Array.isArray)],
  ["is_dict", view("test", isDict)],

  ["add", view("function", OPERATORS.add.compute)],
  ["subtract", view("function", OPERATORS.subtract.compute)],
  ["multiply", view("function", OPERATORS.multiply.compute)],
  ["minimum", view("function", OPERATORS.min.compute)],
  ["maximum", view("function", OPERATORS.max.compute)],

  ["size", { ...view("function", (list: unknown) => asList(list).length), trivial: true }],
  ["at", view("function", at)],
  ["number_at", view("function", (list: unknown, index: unknown) => at(list, index) ?? 0)],
  ["keys", view("function", keysIn)],
  ["indices", view("function", (list: unknown) => indicesOf(asList(list)))],
  ["sum", view("function", (list: unknown) => decimalSum(asList(list) as number[]))],
  ["singleton", view("function", (item: unknown) => [item])],
  ["concat", view("function", (left: unknown, right: unknown) => asList(left).concat(asList(right)))],
  ["same_list", view("test", sameList)],

  ["starts_with", view("test", (text: string, part: string) => text.startsWith(part))],
  ["ends_with", view("test", (text: string, part: string) => text.endsWith(part))],
  ["contains", view("test", (text: string, part: string) => text.includes(part))],
  ["matches", view("test", apply, compileRegex)],
  ["glob", view("test", apply, compileGlob)],
  ["fits", view("test", (name: unknown, parts: string[]) => matchesParts(asString(name), parts))],
  ["length", view("function", codePointLength)],
  ["lower_ascii", view("function", lowerAscii)],
  ["canonical", view("function", apply, canonicalAmong)],
  ["strings", view("function", stringsIn)],
  ["may_hold_link", view("test", (value: unknown) => stringsIn([value]).some(mayHoldLink))],
  ["may_be_url", view("test", (value: unknown) => stringsIn([value]).some(mayBeUrl))],
  ["may_be_email", view("test", (value: unknown) => stringsIn([value]).some(mayBeEmail))],

  [
    "parse",
    view(
      "function",
      (value: unknown, context: unknown, shape: ParseShape) =>
        parseShape(value, shape, isDict(context) ? context : undefined, PARSERS),
      shapeOf,
    ),
  ],
  ["calendar", view("function", calendarPart)],
  [
    "derived",
    view("function", (request: unknown, values: List, compute: Computation) => compute(request, values), computationOf),
  ],
  ["wholly_parsed", view("test", isWhollyParsed, shapeOf)],
]);
