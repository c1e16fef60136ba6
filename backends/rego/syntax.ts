import { quote } from "../../ir/print.js";
import { commentText } from "../comments.js";

/** Statements that must all hold. One may span lines. */
export type RuleBody = readonly string[];

/** One link of an `else` chain. */
export interface ElseBranch {
  readonly value: string;
  readonly body: RuleBody;
  readonly comments?: readonly string[];
}

const KEYWORDS = new Set(
  "and as contains default else every false if import in not null or package some true with".split(" "),
);

export function reference(parent: string, name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) && !KEYWORDS.has(name) ? `${parent}.${name}` : `${parent}[${quote(name)}]`;
}

export function block(body: RuleBody): string {
  // OPA would read a line that starts with a minus as a subtraction from the line above.
  const statements = body.length > 0 ? body.map((text) => (text.startsWith("-") ? `(${text})` : text)) : ["true"];
  return `{\n\t${statements.join("\n").replaceAll("\n", "\n\t")}\n}`;
}

/** A rule with the value of the first branch that holds. A branch with no body always does, and ends the chain. */
export function chain(head: string, branches: readonly ElseBranch[]): string {
  const last = branches.findIndex(({ body }) => body.length === 0);
  const links = branches.slice(0, last < 0 ? undefined : last + 1).map(({ value, body, comments = [] }) => {
    const note = comments.map((line) => `# ${commentText(line)}`);
    return body.length > 0 ? `:= ${value} if ${block([...note, ...body])}` : [`:= ${value}`, ...note].join(" ");
  });
  return `${head} ${links.join(" else ")}`;
}

/** A rule that is true when one of the bodies holds. */
export function anyOf(head: string, bodies: readonly RuleBody[]): string {
  return `${head} if ${(bodies.length > 0 ? bodies : [["false"]]).map(block).join(" else if ")}`;
}

/** Whether the code uses the variable. Strict mode refuses one that is declared and not used. */
export function mentions(code: string, variable: string): boolean {
  return code.match(/"(?:[^"\\]|\\.)*"|\.?\w+/g)?.includes(variable) ?? false;
}
