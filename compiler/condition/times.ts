import { isNumber } from "../../ir/data.js";
import { quote } from "../../ir/print.js";
import type { CalendarPart } from "../../parsed/time.js";
import { checkZone, MOMENT_HINT, parseDuration, parseMoment, WINDOW_HINT } from "../check/time.js";
import { perBranch } from "./choice.js";
import { type CheckScope, expect, fail } from "./scope.js";
import type { Operands, Syntax } from "./syntax.js";
import { constant, constantIn, INVALID, number, type TypedTerm } from "./term.js";

/** What `make` gives for a fixed string, or for each that a choice or a table may give. */
function perText(
  term: TypedTerm,
  node: Syntax,
  scope: CheckScope,
  wanted: string,
  make: (text: string) => TypedTerm,
  hint: string,
): TypedTerm {
  return perBranch(term, (branch) => {
    const text = constantIn(branch);
    if (typeof text === "string") return make(text);
    return branch.type.kind === "unknown" ? INVALID : fail(scope, node, `expected ${wanted} as a fixed string`, hint);
  });
}

export function checkTimestamp([node]: Operands, scope: CheckScope): TypedTerm {
  const term = scope.check(node, scope);
  if (term.type.declaration?.type === "time") return term;
  const read = (text: string): TypedTerm => {
    const seconds = parseMoment(text);
    return seconds === undefined ? fail(scope, node, `${quote(text)} is not a date`, MOMENT_HINT) : constant(seconds);
  };
  return perText(term, node, scope, "the date", read, "write it in quotes, or declare the value as a `time`");
}

export function checkDuration([node]: Operands, scope: CheckScope): TypedTerm {
  const read = (text: string): TypedTerm => {
    const seconds = parseDuration(text);
    return isNumber(seconds)
      ? constant(seconds)
      : fail(scope, node, `${quote(text)} is not a length of time`, WINDOW_HINT);
  };
  return perText(scope.check(node, scope), node, scope, "the length of time", read, 'multiply: n * duration("1h")');
}

export function checkCalendar(part: CalendarPart, [target, zoneNode]: Operands, scope: CheckScope): TypedTerm {
  const time = expect(target, scope, "now, or a value declared as a `time`", ({ type }) => type.kind === "number");
  const read = (zone: string): TypedTerm =>
    checkZone(zone, scope.path, scope.environment.world.report, zoneNode) && time
      ? number({ kind: "calendar", operands: [time], zone, part })
      : INVALID;
  const hint = "write it in quotes, or look it up in a table under `let`";
  return perText(scope.check(zoneNode, scope), zoneNode, scope, "the zone", read, hint);
}
