import type { Expression, ExpressionOf, Scalar, Type } from "../../ir/expression.js";
import { getOrInsert } from "../../ir/maps.js";
import { RECORD_FACT } from "../../ir/records.js";
import { requestPath } from "../../ir/traverse.js";
import { isArgs } from "../param-guards.js";
import { type Code, js } from "./code.js";
import type { Frame } from "./frame.js";
import type { RequestField } from "./library/call.js";

/** The fields that `readRequest` has read. */
const FIELDS: readonly RequestField[] = ["tool", "args", "actor", "trust", "taint", "data", "context", "sessionFacts"];

/** The variable of a quantifier. `isChecked`: it is known to be of its type. */
export interface Item {
  readonly variable: Code;
  readonly type: Type;
  readonly isChecked: boolean;
}

/** Whether the expression takes its value from data, rather than making it. */
export function isRead(node: Expression): boolean {
  return node.op === "field" || node.op === "variable" || node.op === "parse";
}

/** A record that the session handed over. Guards read it many times. */
export function isRecordAnswer(node: ExpressionOf<"field">): boolean {
  const path = requestPath(node);
  return node.type === "data" && path?.length === 3 && path[0] === "sessionFacts" && node.name.startsWith(RECORD_FACT);
}

/** A long list may be used by every tool. */
const plainLists = new WeakMap<readonly Scalar[], boolean>();

/** Whether text compares with the literal alike before and after its lone surrogates are replaced. */
export function isPlain(value: Scalar | readonly Scalar[]): boolean {
  if (typeof value === "string") return value.isWellFormed() && !value.includes("\ufffd");
  if (typeof value !== "object") return true;
  return getOrInsert(plainLists, value, () => value.every(isPlain));
}

/** The member as it came. One that is not optional is known to be there, and the dict's own. */
export function fieldValue(frame: Frame, node: ExpressionOf<"field">, parent: () => Code): Code {
  const [of] = node.operands;
  const field = of.op === "request" && FIELDS.find((name) => name === node.name);
  if (field) return frame.input(field);
  const variable = isArgs(of) && frame.argumentVariables.get(node.name);
  if (variable) return variable;
  if (!node.optional) return js`${parent()}${frame.holes.member(node.name)}`;
  return js`${frame.helper("member")}(${parent()}, ${frame.holes.value("key", js`${node.name}`)})`;
}

/** The value as its type has it. What is not checked may be absent or mistyped, and then reads as empty. */
export function readAs(frame: Frame, value: Code, type: Type, isChecked: boolean, loose: boolean): Code {
  if (type === "data") return value;
  if (type === "number") return isChecked ? value : js`${frame.helper("asNumber")}(${value})`;
  if (type === "bool") return isChecked ? value : js`${frame.helper("asBool")}(${value})`;
  if (type === "string") {
    const text = isChecked ? value : js`${frame.helper("asString")}(${value})`;
    return loose ? text : js`${text}.toWellFormed()`;
  }
  const list = isChecked ? value : js`${frame.helper("asList")}(${value})`;
  if (loose || type.list === "data") return list;
  return js`[...${list}].map((item) => ${readAs(frame, js`item`, type.list, isChecked, false)})`;
}
