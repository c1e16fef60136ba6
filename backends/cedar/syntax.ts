// Cedar's concrete syntax. Code is not a string, so that a manifest's text can enter it only through `quoted`.

import { spellOut } from "../../ir/print.js";

export interface CedarCode {
  readonly text: string;
  /** How tightly its outermost operator binds. */
  readonly binding: number;
  /** Its negation, where that reads better than with a `!` in front. */
  readonly opposite?: CedarCode;
}

const IF = 0;
const OR = 1;
const AND = 2;
const RELATION = 3;
const SUM = 4;
const UNARY = 5;
const MEMBER = 6;

/** Cedar walks a flat chain recursively and overflows its stack, so a longer one is split into a balanced tree. */
export const LONGEST_CHAIN = 6;

/** The source of a regular expression for one string literal. */
export const STRING_LITERAL = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"`;

const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", 0: "\0" };

function escaped(text: string): string {
  return text
    .toWellFormed()
    .replace(/["\\]/g, "\\$&")
    .replace(/[\p{Cc}\p{Cf}\u2028\u2029]/gu, spellOut);
}

export function quoted(text: string): string {
  return `"${escaped(text)}"`;
}

export function unquoted(literal: string): string {
  return literal
    .slice(1, -1)
    .replace(/\\(?:u\{(\w+)\}|x(\w\w)|(.))/gs, (_, point?: string, byte?: string, plain = "") =>
      plain ? (ESCAPES[plain] ?? plain) : String.fromCodePoint(Number.parseInt(point ?? byte ?? "", 16)),
    );
}

function atom(text: string): CedarCode {
  return { text, binding: MEMBER };
}

function tighterThan(binding: number, code: CedarCode): string {
  return code.binding > binding ? code.text : `(${code.text})`;
}

export const YES: CedarCode = atom("true");
export const NO: CedarCode = atom("false");

export function constant(value: string | number | boolean): CedarCode {
  if (typeof value === "boolean") return value ? YES : NO;
  return atom(typeof value === "string" ? quoted(value) : String(value));
}

export function entity(type: string, id: string): CedarCode {
  return atom(`${type}::${quoted(id)}`);
}

export function setOf(items: readonly CedarCode[]): CedarCode {
  return atom(`[${items.map((item) => item.text).join(", ")}]`);
}

export function pairOf(high: CedarCode, low: CedarCode): CedarCode {
  return atom(`{high: ${high.text}, low: ${low.text}}`);
}

export function attribute(name: string): CedarCode {
  return atom(`context[${quoted(name)}]`);
}

export function hasAttribute(name: string): CedarCode {
  return { text: `context has ${quoted(name)}`, binding: RELATION };
}

export function relation(
  left: CedarCode,
  operator: "==" | "!=" | "<" | "<=" | ">" | ">=" | "in",
  right: CedarCode,
): CedarCode {
  const joinedBy = (symbol: string): CedarCode => ({
    text: `${tighterThan(RELATION, left)} ${symbol} ${tighterThan(RELATION, right)}`,
    binding: RELATION,
  });
  return operator === "==" ? { ...joinedBy("=="), opposite: joinedBy("!=") } : joinedBy(operator);
}

/** `parts` are the literal runs between wildcards. */
export function like(text: CedarCode, parts: readonly string[]): CedarCode {
  const pattern = parts.map((part) => escaped(part).replaceAll("*", "\\*")).join("*");
  return { text: `${tighterThan(RELATION, text)} like "${pattern}"`, binding: RELATION };
}

export function method(
  set: CedarCode,
  name: "contains" | "containsAll" | "containsAny" | "isEmpty",
  operand?: CedarCode,
): CedarCode {
  return atom(`${tighterThan(UNARY, set)}.${name}(${operand?.text ?? ""})`);
}

export function negation(code: CedarCode): CedarCode {
  if (code === YES || code === NO) return code === YES ? NO : YES;
  return { ...(code.opposite ?? { text: `!${tighterThan(UNARY, code)}`, binding: UNARY }), opposite: code };
}

function chain(operator: string, binding: number, parts: readonly CedarCode[]): CedarCode {
  if (parts.length === 1) return parts[0] as CedarCode;
  const middle = parts.length >> 1;
  const links =
    parts.length > LONGEST_CHAIN
      ? [parts.slice(0, middle), parts.slice(middle)].map((half) => chain(operator, binding, half))
      : parts;
  return { text: links.map((link) => tighterThan(Math.max(binding, AND), link)).join(` ${operator} `), binding };
}

function junction(operator: string, binding: number, neutral: CedarCode, parts: readonly CedarCode[]): CedarCode {
  if (parts.includes(negation(neutral))) return negation(neutral);
  const needed = parts.filter((part) => part !== neutral);
  return needed.length > 0 ? chain(operator, binding, needed) : neutral;
}

export function allOf(parts: readonly CedarCode[]): CedarCode {
  return junction("&&", AND, YES, parts);
}

export function anyOf(parts: readonly CedarCode[]): CedarCode {
  return junction("||", OR, NO, parts);
}

export function sumOf(parts: readonly CedarCode[]): CedarCode {
  return parts.length > 0 ? chain("+", SUM, parts) : constant(0);
}

export type CedarBranch = readonly [condition: CedarCode, value: CedarCode];

/** The value of the first branch whose condition holds. A long chain is halved on whether any of its first half does. */
export function firstOf(branches: readonly CedarBranch[], otherwise: CedarCode): CedarCode {
  if (branches.every(([, value]) => value === otherwise)) return otherwise;
  if (branches.length > LONGEST_CHAIN) {
    const middle = branches.length >> 1;
    const early = branches.slice(0, middle);
    const within = firstOf(early.slice(0, -1), (early.at(-1) as CedarBranch)[1]);
    return firstOf([[anyOf(early.map(([when]) => when)), within]], firstOf(branches.slice(middle), otherwise));
  }
  const heads = branches.map(([when, value]) => `if ${tighterThan(IF, when)} then ${tighterThan(IF, value)} else `);
  return { text: heads.join("") + otherwise.text, binding: IF };
}
