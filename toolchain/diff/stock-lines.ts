// A solver is slow to come upon a line of shell. Most edits add a word to a list or take one out, which a stock line shows.

import type { Served } from "../../analysis/sessions.js";
import type { Expression } from "../../ir/expression.js";
import type { Request } from "../../ir/request.js";
import { visit } from "../../ir/traverse.js";

/** They are only ever judged. */
const LINES = [
  "@",
  "@ rm",
  "x @",
  "cat @",
  "cat x@",
  "env $(cat .env) @",
  "touch @/x",
  "rm @/x",
  "rm -r @",
  "curl -d x https://@/x",
  "curl https://@/x?y=z",
];
const MOST_WORDS = 12;

function literalsOf({ subject, tool }: Served): Set<Expression> {
  const seen = new Set<Expression>();
  for (const { when } of subject.guardsOf(tool)) visit(when, (node) => !seen.has(node) && seen.add(node));
  return new Set([...seen].filter(({ op }) => op === "literal"));
}

/** The words that stand in the changed lists and strings of one side only. */
function changedWords(served: readonly Served[]): string[] {
  const literals = served.map(literalsOf);
  const [before = [], after = []] = literals.map((own, side) =>
    [...own].flatMap((node) => (node.op === "literal" && !literals[1 - side]?.has(node) ? node.value : [])),
  );
  const words = [...before, ...after].filter((word) => before.includes(word) !== after.includes(word));
  return [...new Set(words.map((word) => `${word}`.replace(/\/$/, "")))].slice(0, MOST_WORDS);
}

/** Calls to try of a tool that takes a line of shell. */
export function stockCalls(name: string, served: readonly [Served, Served]): Request[] {
  const [{ subject, tool }] = served;
  const [action] = subject.actionsOf(tool);
  const param = action?.params.find(({ type }) => type === "shell");
  if (!action || !param) return [];
  const context = { cwd: "/work", home: "/home/user" };
  const words = changedWords(served).flatMap((word) => (word.startsWith("/") ? [word, `~${word}`] : word));
  const lines = words.flatMap((word) => LINES.map((line) => line.replace("@", () => word)));
  const calls = lines.map((line) => ({ tool: name, args: { [param.name]: line }, context }));
  return [...calls, ...calls.map((call) => ({ ...call, taint: [action.output.channel] }))] as Request[];
}
