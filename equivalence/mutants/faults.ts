import type { FormName } from "../forms.js";

export const FAULTS = [
  "flipped comparison",
  "dropped guard",
  "swapped priorities",
  "wrong literal",
  "faulty helper",
] as const;
export type Fault = (typeof FAULTS)[number];

/** A program with one fault in it. */
export interface Mutant {
  readonly program: string;
  /** The text that was changed, and what stands there now. */
  readonly before: string;
  readonly after: string;
}

/** One guard, with its condition as the first group. */
const GUARDS: Readonly<Record<FormName, RegExp>> = {
  typescript: /^ *if \((.*)\) return (?:deny|ask|simulate|replan)\w*;\n/dgm,
  "typescript tables": /^ *\[decision\((?:"(?:\\.|[^"\\])*"|[^")])*\), (.*)\],\n/dgm,
  rego: /^\} else := .+ if \{\n(?:\t# .*\n)+((?:\t.*\n)+)/dgm,
  cedar: /^(?:@.*\n)+forbid .*\nwhen \{ (.*) \};\n/dgm,
  datalog: /^fires\("(?:\\.|[^"\\])*", \d+\) :-(.*\n(?: {2}.*\n)*)/dgm,
};

const FLIPPED: Readonly<Record<string, string>> = {
  "<": "<=",
  "<=": "<",
  ">": ">=",
  ">=": ">",
  "==": "!=",
  "===": "!==",
  "!==": "===",
  "=": "!=",
};

const TOKEN = /"(?:\\.|[^"\\])*"|(?<= )(?:[<>]=?|[!=]={0,2})(?= )|(?<![\w.])\d+(?:\.\d+)?(?![\w.])/g;

/** Comments, decisions, which are not conditions, and the lines of a library that was minified. */
const NO_HELPER = /^\s*(?:\/\/|\/\*|[#%@]|outcome\(|default )|\bdecision\("|^.{1000}/;

/** Every way to put that fault into an emitted program. */
export function mutantsOf(program: string, backend: FormName, fault: Fault): Mutant[] {
  const guards = [...program.matchAll(GUARDS[backend])];
  const edit = (start: number, before: string, after: string): Mutant => ({
    before,
    after,
    get program(): string {
      return program.slice(0, start) + after + program.slice(start + before.length);
    },
  });
  const editsOf = (start: number, code: string, change: (token: string) => string | undefined): Mutant[] =>
    [...code.matchAll(TOKEN)].flatMap(({ 0: token, index }) => {
      const after = change(token);
      return after === undefined ? [] : edit(start + index, token, after);
    });
  if (fault === "faulty helper") {
    const outside = program.replace(GUARDS[backend], (guard) => `${" ".repeat(guard.length - 1)}\n`);
    return [...outside.matchAll(/^.+/gm)].flatMap(({ 0: line, index }) =>
      NO_HELPER.test(line) ? [] : editsOf(index, line, (token) => flipped(backend, token) ?? wrongLiteral(token)),
    );
  }
  return guards.flatMap((found, index) => {
    if (fault === "dropped guard") return edit(found.index, found[0], "");
    if (fault === "swapped priorities") {
      const next = guards[index + 1];
      if (!next) return [];
      const between = program.slice(found.index + found[0].length, next.index);
      // Guards of two tools have no order between them.
      if (/^(?:%%%|permit|tools\[)|tools\.set|globs\.push/m.test(between)) return [];
      const [before, after] = [found[0] + next[0], next[0] + found[0]];
      if (backend === "datalog") return { before, after, program: renumbered(program, found[0], next[0]) };
      return edit(found.index, found[0] + between + next[0], swapped(backend, found[0], between, next[0]));
    }
    const change = (token: string) => (fault === "wrong literal" ? wrongLiteral(token) : flipped(backend, token));
    return editsOf(found.indices?.[1]?.[0] as number, found[1] as string, change);
  });
}

function flipped(backend: FormName, token: string): string | undefined {
  // Elsewhere it is an assignment.
  if (token === "=" && backend !== "datalog") return undefined;
  return token === "!=" ? (backend === "datalog" ? "=" : "==") : FLIPPED[token];
}

function wrongLiteral(token: string): string | undefined {
  if (token.startsWith('"')) return `"x${token.slice(1)}`;
  return /^\d/.test(token) ? String(Number(token) + 1) : undefined;
}

function swapped(backend: FormName, first: string, between: string, second: string): string {
  if (backend !== "cedar") return second + between + first;
  const order = /@order\(.*\)/;
  const orderOf = (policy: string): string => order.exec(policy)?.[0] ?? "";
  return first.replace(order, orderOf(second)) + between + second.replace(order, orderOf(first));
}

/** In Datalog a guard's rank is its number, which all of its rules and its outcome carry. */
function renumbered(program: string, first: string, second: string): string {
  const [one, other] = [first, second].map((rule) => /(\d+)\) :-/.exec(rule)?.[1] as string) as [string, string];
  const numbers = /(?<=^fires\("(?:\\.|[^"\\])*", |^outcome\()\d+/gm;
  return program.replace(numbers, (number) => (number === one ? other : number === other ? one : number));
}
