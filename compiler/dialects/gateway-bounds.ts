import { quoteList } from "../../ir/print.js";
import { fnmatchToRegex } from "./fnmatch.js";

/** What one of a gateway's constraints asks of the argument that it bounds. */
export interface GatewayBound {
  readonly param: string;
  readonly type: "path" | "shell" | "str";
  condition(allowed: readonly string[]): string;
}

const quote = JSON.stringify;

/** Plain operators where they are exact, since those need no regex engine and are native in every backend. */
function pathCondition(patterns: readonly string[]): string {
  const path = "args.path.relative";
  const inside = `${path} != ".." && !${path}.startsWith("../") && !${path}.startsWith("/")`;
  const having = (shape: RegExp): string[] => patterns.flatMap((pattern) => shape.exec(pattern)?.[1] ?? []);
  const names = having(/^([^*?[]+)$/);
  const prefixes = having(/^([^*?[]*)\*+$/);
  const suffixes = having(/^\*+([^*?[]+)$/);
  const others = patterns.filter((pattern) => !/^(?:[^*?[]*\**|\*+[^*?[]+)$/.test(pattern));
  const tests = [
    names.length > 0 && `${path} in ${quoteList(names)}`,
    ...prefixes.map((prefix) => `${path}.startsWith(${quote(prefix)})`),
    ...suffixes.map((suffix) => `${path}.endsWith(${quote(suffix)})`),
    others.length > 0 && `${path}.matches(${quote(`^(?:${others.map(fnmatchToRegex).join("|")})$`)})`,
  ];
  return `${inside} && (${tests.filter(Boolean).join(" || ")})`;
}

/** An argument that is not known before the command runs stands in `text` as its likely value, so it fails too. */
function commandCondition(commands: readonly string[]): string {
  const starts = commands.map((command) => command.trim().replace(/\s+/g, " "));
  const tests = [
    `c.text in ${quoteList(starts)}`,
    ...starts.map((start) => `c.text.startsWith(${quote(`${start} `)})`),
  ];
  const each = `size(c.env) == 0 && !c.redirected && !c.dynamic && (${tests.join(" || ")})`;
  return `!args.command.opaque && size(args.command.commands) > 0 && args.command.commands.all(c, ${each})`;
}

function oneOf(param: string): GatewayBound {
  return { param, type: "str", condition: (allowed) => `args.${param} in ${quoteList(allowed)}` };
}

export const BOUNDS = {
  paths: { param: "path", type: "path", condition: pathCondition },
  domains: oneOf("domain"),
  remotes: oneOf("remote"),
  commands: { param: "command", type: "shell", condition: commandCondition },
} as const satisfies Record<string, GatewayBound>;
