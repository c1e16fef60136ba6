import type { Dict } from "../../ir/data.js";
import type { Expression } from "../../ir/expression.js";
import { definitionsOf, type Policy } from "../../ir/policy.js";
import { resolveDefinition } from "../../ir/traverse.js";
import { PROJECT_BASE, parsePath } from "../../parsed/path.js";
import type { Folders } from "../../parsed/records.js";
import { resolveMembers } from "./paths.js";

/** A file or folder that a condition names. */
export interface NamedPath {
  /** Absolute, or from `~`, or from the working folder, or from `PROJECT_BASE`. */
  readonly path: string;
  /** Being in it can stop a call, as in `when`. */
  restricts: boolean;
  /** Being in it can let a call through, as in `unless`. */
  exempts: boolean;
}

const COMPARISONS = ["startsWith", "equals", "in"];

const from = (base: string | undefined, path: string): string =>
  base === undefined || /^[/~]/.test(path) ? path : `${base}/${path}`;

export function absolutePathOf({ path }: NamedPath, folders: Folders): string | undefined {
  if (!path.startsWith(PROJECT_BASE)) return parsePath(path, folders)?.text;
  return parsePath(`.${path.slice(PROJECT_BASE.length)}`, folders, PROJECT_BASE)?.text;
}

/** The whole segments that every match of a test's pattern begins with. */
function fixedStart(test: Expression): string[] {
  if (test.op === "glob") return [test.pattern.replace(/[^/]*\*.*/s, "")];
  if (test.op !== "matches") return [];
  const start = /^\^((?:[^\\^$.*+?()[\]{}|]|\\[./-])*)(?:\/|\(\/|\(\?:\/|\$)/.exec(test.pattern)?.[1];
  return start ? [start.replaceAll("\\", "")] : [];
}

export function namedPaths(policy: Policy): NamedPath[] {
  const definitions = definitionsOf(policy);
  const defined = (node: Expression): Expression => resolveDefinition(node, definitions);
  const baseOf = (node: Expression): string | undefined =>
    node.op === "parse" && "base" in node.shape ? node.shape.base : undefined;

  function writtenIn(operand: Expression): string[] {
    const node = defined(operand);
    if (node.op === "literal") return [node.value].flat().filter((text) => typeof text === "string");
    const record = node.op === "field" ? defined(node.operands[0]) : node;
    // One that depends on the working folder or on home is parsed with each call.
    return record.op === "parse" ? writtenIn(record.operands[0]).map((text) => from(baseOf(record) ?? ".", text)) : [];
  }

  function pathsIn(test: Expression): string[] {
    const operands = test.operands.map(defined);
    const texts = COMPARISONS.includes(test.op) ? operands.flatMap(writtenIn) : fixedStart(test);
    return operands.flatMap((subject) => {
      if (subject.op !== "field") return [];
      if (subject.name === "text" || subject.name === "folder")
        return texts.filter((text) => /^[/~.]/.test(text) || text.startsWith(PROJECT_BASE));
      if (subject.name !== "relative") return [];
      const start = baseOf(defined(subject.operands[0])) ?? PROJECT_BASE;
      return [start, ...texts.map((text) => from(start, text))];
    });
  }

  const named = new Map<string, NamedPath>();
  const visited = { restricts: new Set<Expression>(), exempts: new Set<Expression>() };
  function walk(node: Expression, role: keyof typeof visited): void {
    if (visited[role].has(node)) return;
    visited[role].add(node);
    for (const path of pathsIn(node)) {
      named.set(path, { path, restricts: false, exempts: false, ...named.get(path), [role]: true });
    }
    const opposite = role === "restricts" ? "exempts" : "restricts";
    for (const operand of node.op === "definition" ? [defined(node)] : node.operands) {
      if (node.op !== "not") walk(operand, role);
      if (node.op === "not" || node.op === "if" || node.op === "equals") walk(operand, opposite);
    }
  }
  for (const { when } of policy.tools.flatMap(({ guards }) => guards)) walk(when, "restricts");
  // What lies behind /dev/stdout and its like differs from one process to the next.
  return [...named.values()].filter(({ path }) => !/^\/(?:dev|proc)\//.test(path));
}

/** The paths in a session's context, which a condition may use either way. The folders are resolved already. */
export function contextPaths(policy: Policy, context: Dict): NamedPath[] {
  const fields = policy.context.filter(({ name }) => !["cwd", "home", "project"].includes(name));
  const named: NamedPath[] = [];
  resolveMembers(context, fields, (path, base) => {
    named.push({ path: from(base, path), restricts: true, exempts: true });
    return path;
  });
  return named;
}
