import { quote } from "../../ir/print.js";
import type { CalendarPart } from "../../parsed/time.js";
import { didYouMean } from "../diagnostics/suggest.js";
import { checkExistsOne, checkFilter, checkMap, checkSum } from "./comprehensions.js";
import { hasElements, sizeOf } from "./elements.js";
import { hintForCall, NAMESPACES } from "./hints.js";
import { checkCalled, checkCount, checkTotal } from "./history.js";
import { expandLet } from "./lets.js";
import { checkQuantifier } from "./lists.js";
import { checkHas } from "./members.js";
import { checkExtreme } from "./operators.js";
import { checkCopied, checkDerivesFrom, checkSaid, checkVouched } from "./provenance.js";
import { type CheckScope, expect, fail } from "./scope.js";
import { checkGlob, checkLowerAscii, checkMatches, checkSubstring, checkWithin } from "./strings.js";
import type { Operands, SyntaxOf } from "./syntax.js";
import { INVALID, operation, type SubstringTest, type TypedTerm } from "./term.js";
import { checkCalendar, checkDuration, checkTimestamp } from "./times.js";
import { isText, listOf, NUMBER, STRING } from "./types.js";

interface Signature {
  /** How it is called. Its arguments are counted from this, and one in brackets is optional. */
  readonly usage: string;
  readonly check: (operands: Operands, scope: CheckScope, call: SyntaxOf<"call">) => TypedTerm;
}

const RESERVED_FUNCTIONS: Readonly<Record<string, Signature>> = {
  has: { usage: "has(args.x)", check: checkHas },
  size: { usage: "size(x)", check: checkSize },
  strings: { usage: "strings(args)", check: checkStrings },
  timestamp: { usage: 'timestamp("2027-06-30")', check: checkTimestamp },
  count: { usage: 'count("action", ["1h"])', check: checkCount },
  total: { usage: 'total("action", "param", ["1h"])', check: checkTotal },
  called: { usage: 'called("action")', check: checkCalled },
  calledSince: { usage: 'calledSince("a", "b")', check: checkCalled },
  seen: {
    usage: 'seen("action", "param")',
    check: (_, scope, call) => fail(scope, call, 'seen(…) can only follow "in"', 'as in args.id in seen("get", "id")'),
  },
  vouched: { usage: "vouched(x)", check: checkVouched },
  copied: { usage: "copied(x)", check: checkCopied },
  derivesFrom: { usage: 'derivesFrom(x, "channel")', check: checkDerivesFrom },
};

/** A new function goes here, where it does not take its name from a manifest that has a `let` of that name. */
export const FUNCTIONS: Readonly<Record<string, Signature>> = {
  ...RESERVED_FUNCTIONS,
  duration: { usage: 'duration("90m")', check: checkDuration },
  said: { usage: "said(words)", check: checkSaid },
  min: { usage: "min(a, b)", check: (operands, scope) => checkExtreme("min", operands, scope) },
  max: { usage: "max(a, b)", check: (operands, scope) => checkExtreme("max", operands, scope) },
};

function calendar(method: string, part: CalendarPart): Signature {
  return { usage: `time.${method}("Europe/Berlin")`, check: (operands, scope) => checkCalendar(part, operands, scope) };
}

function substring(method: SubstringTest, part: string): Signature {
  return { usage: `text.${method}(${part})`, check: (operands, scope) => checkSubstring(method, operands, scope) };
}

export const METHODS: Readonly<Record<string, Signature>> = {
  all: { usage: "list.all([i], x, condition)", check: (operands, scope) => checkQuantifier("all", operands, scope) },
  exists: {
    usage: "list.exists([i], x, condition)",
    check: (operands, scope) => checkQuantifier("exists", operands, scope),
  },
  exists_one: { usage: "list.exists_one(x, condition)", check: checkExistsOne },
  filter: { usage: "list.filter(x, condition)", check: checkFilter },
  map: { usage: "list.map(x, [condition], value)", check: checkMap },
  sum: { usage: "list.sum()", check: checkSum },
  getFullYear: calendar("getFullYear", "fullYear"),
  getMonth: calendar("getMonth", "month"),
  getDate: calendar("getDate", "date"),
  getDayOfWeek: calendar("getDayOfWeek", "dayOfWeek"),
  getHours: calendar("getHours", "hours"),
  getMinutes: calendar("getMinutes", "minutes"),
  size: { usage: "x.size()", check: checkSize },
  startsWith: substring("startsWith", "prefix"),
  endsWith: substring("endsWith", "suffix"),
  contains: substring("contains", "part"),
  matches: { usage: 'text.matches("pattern")', check: checkMatches },
  glob: { usage: 'text.glob("pattern")', check: checkGlob },
  lowerAscii: { usage: "text.lowerAscii()", check: checkLowerAscii },
  within: { usage: "path.within(folder)", check: checkWithin },
};

export const RESERVED_FUNCTION_NAMES: readonly string[] = Object.keys(RESERVED_FUNCTIONS);

/** With `let: {max: 100}`, `max` is that number and `max(a, b)` is still the function. */
export function callsLet({ target, callee }: SyntaxOf<"call">, { environment }: CheckScope): boolean {
  const entry = target ? undefined : environment.lets.get(callee.name);
  return entry !== undefined && (entry.parameters !== null || !Object.hasOwn(FUNCTIONS, callee.name));
}

export function checkCall(call: SyntaxOf<"call">, scope: CheckScope): TypedTerm {
  const { target, callee, args } = call;
  const { lets } = scope.environment;
  if (callsLet(call, scope)) return expandLet(callee, args, scope);
  const [table, otherTable] = target ? [METHODS, FUNCTIONS] : [FUNCTIONS, METHODS];
  const receiver =
    target?.kind === "name" && !lets.has(target.name) && !scope.names.has(target.name) ? target.name : "";
  const isOfExtension = NAMESPACES.includes(receiver);
  if (isOfExtension || !Object.hasOwn(table, callee.name)) {
    if (target && !isOfExtension) scope.check(target, scope);
    const hint =
      hintForCall(callee.name, target !== null, receiver) ??
      (Object.hasOwn(otherTable, callee.name)
        ? `write ${otherTable[callee.name]?.usage}`
        : didYouMean(callee.name, [...Object.keys(table), ...(target ? [] : lets.keys())]));
    return fail(scope, callee, `unknown function ${quote(callee.name)}`, hint);
  }
  const { usage, check } = table[callee.name] as Signature;
  const most = usage.endsWith("()") ? 0 : usage.split(",").length;
  if (args.length > most || args.length < (usage.includes("[") ? most - 1 : most)) {
    const ofDuration = /^get(?:Hours|Minutes)$/.test(callee.name) ? ', or compare a duration with duration("2h")' : "";
    return fail(scope, call, `wrong number of arguments for ${callee.name}`, `write ${usage}${ofDuration}`);
  }
  return check((target ? [target, ...args] : args) as Operands, scope, call);
}

function checkSize([node]: Operands, scope: CheckScope): TypedTerm {
  const value = expect(node, scope, "a list or a string", ({ type }) => hasElements(type) || isText(type));
  if (!value) return INVALID;
  return hasElements(value.type) ? sizeOf(value) : operation("length", [value], NUMBER);
}

function checkStrings([node]: Operands, scope: CheckScope): TypedTerm {
  const value = expect(node, scope, "args, or one of them", ({ reference }) => reference !== undefined);
  return value ? operation("strings", [value], listOf(STRING)) : INVALID;
}
