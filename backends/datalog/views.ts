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
import { snakeName } from "../naming.js";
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
import type { HostRelation } from "./engine/view.js";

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

/** `holds` says what its rows are, where the program declares it. */
type InputRelation = HostRelation & { readonly holds: string };

type Maker = (holds: string, run: HostRelation["run"], prepare?: HostRelation["prepare"]) => InputRelation;

function maker(kind: HostRelation["kind"]): Maker {
  return (holds, run, prepare) => ({ kind, holds, inputs: run.length, run, prepare });
}

const [test, valued, generator] = [maker("test"), maker("function"), maker("generator")];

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

function ofQuery(holds: string, run: HostRelation["run"]): InputRelation {
  return { kind: "function", holds, inputs: 0, readsQuery: true, run };
}

function parse(value: unknown, context: unknown, shape: ParseShape): unknown {
  return parseShape(value, shape, isDict(context) ? context : undefined, PARSERS);
}

function ofSomeString(holds: (text: string) => boolean): Reader {
  return (value) => stringsIn([value]).some(holds);
}

/** One that has the name of an operator computes it from its operands. */
const FUNCTIONS = {
  wellFormed: test("A request with only known fields, each of its type.", isRequest),
  field: valued("A dict, a name, and its member of that name or null.", member),
  key: generator("A dict and each of its keys.", (value: unknown) => (isDict(value) ? Object.keys(value) : [])),
  item: { ...generator("A list and each of its items.", asList), trivial: true },
  read: valued("A value, a type, and the value if it has that type, or else the type's empty one.", apply, readerOf),
  filled: test('A value other than null, "", [] and {}.', isFilled),
  isString: test("A string.", (value: unknown) => isKind(value, "string")),
  isNumber: test("A number within 2^53 of zero.", isNumber),
  isInt: test("A whole number within 2^53 of zero.", isInteger),
  isBool: test("True or false.", (value: unknown) => isKind(value, "bool")),
  isList: test("A list.", Array.isArray),
  isDict: test("A dict.", isDict),

  add: valued("Two numbers and their sum.", OPERATORS.add.compute),
  subtract: valued("Two numbers, and the first less the second.", OPERATORS.subtract.compute),
  multiply: valued("Two numbers and their product.", OPERATORS.multiply.compute),
  min: valued("Two numbers and the smaller.", OPERATORS.min.compute),
  max: valued("Two numbers and the larger.", OPERATORS.max.compute),

  size: { ...valued("A list and how many items it has.", (list: unknown) => asList(list).length), trivial: true },
  at: valued("A list and an index, or a dict and a key, and what is there or null.", at),
  numberAt: valued("A list, an index, and the number there or 0.", (list: List, index: number) => at(list, index) ?? 0),
  keys: valued("A dict and the sorted list of its keys.", keysIn),
  indices: valued("A list and the list of its indices.", (list: unknown) => indicesOf(asList(list))),
  sum: valued("A list of numbers and its decimal sum.", (list: unknown) => decimalSum(asList(list) as number[])),
  singleton: valued("A value and the list of it alone.", (item: unknown) => [item]),
  concat: valued("Two lists and both as one.", (left: unknown, right: unknown) => asList(left).concat(asList(right))),
  sameList: test("Two lists with the same items in the same order.", sameList),

  startsWith: test("A string and a prefix of it.", (text: string, part: string) => text.startsWith(part)),
  endsWith: test("A string and a suffix of it.", (text: string, part: string) => text.endsWith(part)),
  contains: test("A string and a part of it.", (text: string, part: string) => text.includes(part)),
  matches: test("A string and an RE2 pattern that is found in it.", apply, compileRegex),
  glob: test("A string and a glob that it fits.", apply, compileGlob),
  fits: test("A name and a pattern that it fits, split at its stars.", (name: unknown, parts: string[]) =>
    matchesParts(asString(name), parts)),
  length: valued("A string and how many code points it has.", codePointLength),
  lowerAscii: valued("A string, and the same with its ASCII letters in lower case.", lowerAscii),
  canonical: valued("A string, names, and the name that it spells in any case, or else itself.", apply, canonicalAmong),
  strings: valued("A value and the list of all strings in it.", stringsIn),
  mayHoldLink: test("A value with a string that could hold a link.", ofSomeString(mayHoldLink)),
  mayBeUrl: test("A value with a string that could be a web address.", ofSomeString(mayBeUrl)),
  mayBeEmail: test("A value with a string that could be e-mail addresses.", ofSomeString(mayBeEmail)),

  parse: valued("A value, the context, a shape, and the value with the shape's strings parsed.", parse, shapeOf),
  calendar: valued("A time, a zone, a part such as hours, and what that shows there.", calendarPart),
  derived: valued(
    "The request, the values of variables, a filter or map as JSON, and the list that it gives.",
    (request: unknown, values: List, compute: Computation) => compute(request, values),
    computationOf,
  ),
  whollyParsed: test("A value, what parse made of it, and a shape whose strings all parsed.", isWhollyParsed, shapeOf),
} satisfies Record<string, InputRelation>;

type FunctionName = keyof typeof FUNCTIONS;

/** `min` is a keyword. */
export function viewName(name: FunctionName): string {
  return name === "min" ? "minimum" : name === "max" ? "maximum" : snakeName(name);
}

/** The input relations of a policy program. None knows of the policy. */
export const VIEWS: ReadonlyMap<string, InputRelation> = new Map([
  ["request", { ...ofQuery("The whole request.", (request: unknown) => request), trivial: true }],
  ...Object.entries(REQUEST_FIELDS).map(
    ([name, run]) => [name, ofQuery(`The request's ${name}, or null.`, run)] as const,
  ),
  ...Object.entries(FUNCTIONS).map(([name, view]) => [viewName(name as FunctionName), view] as const),
]);
