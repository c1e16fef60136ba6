import { isLiteral } from "../../ir/construct.js";
import type { Decision } from "../../ir/decision.js";
import type { Guard } from "../../ir/policy.js";
import { quote } from "../../ir/print.js";
import { conditionLines } from "../comments.js";
import { decisionName, uniqueNames } from "../naming.js";
import { type Code, commas, comment, identifier, js } from "./code.js";
import { Translator } from "./expression.js";
import { Frame } from "./frame.js";
import type { ModuleScope } from "./shared.js";

export function decisionCode(
  shared: ModuleScope,
  { verdict, reason, action, rule, message, approvers }: Decision,
): Code {
  const values = [verdict, reason, action, rule, message, ...(approvers ? [approvers] : [])];
  return js`${shared.helper("decision")}(${commas(values.map((value) => js`${value}`))})`;
}

/** What stands above a guard: its rule and source line, and its condition as it was written. */
export function guardComments(guard: Guard): Code[] {
  const { decision, source } = guard;
  const rule = decision.rule === null ? [] : [`Rule ${quote(decision.rule)}`];
  const origin = [...rule, ...(source ? [`${source.file}:${source.line}`] : [])].join(", ");
  return conditionLines(guard).map((line) => comment(origin ? `${origin}: ${line}` : line));
}

/** The body of a function that tries the guards in turn. */
export function guardStatements(shared: ModuleScope, guards: readonly Guard[]): { frame: Frame; statements: Code[] } {
  const conditions = guards.map((guard) => guard.when);
  const frame = new Frame(shared, conditions);
  const translator = new Translator(frame);
  const unique = uniqueNames();
  const statements = guards.flatMap((guard) => {
    const { when, decision } = guard;
    const stem = `${decision.verdict}_${decisionName(guard)}`.replace(/_(.)/g, (_, first) => first.toUpperCase());
    const name = frame.holes.constant(identifier(unique(stem)), decisionCode(shared, decision));
    if (isLiteral(when, true)) return js`return ${name};`;
    return [...guardComments(guard), js`if (${translator.code(when)}) return ${name};`];
  });
  return { frame, statements: [...frame.prologue(), ...statements] };
}
