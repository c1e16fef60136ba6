// The format of `apply_patch`, which several agents offer to OpenAI's models.

import type { AgentCall } from "./agent.js";
import { command, deletion } from "./tools.js";

interface Section {
  readonly verb: string;
  readonly file: string;
  readonly lines: string[];
  movesTo?: string;
}

/** It takes for a header all that any agent's own parser does. U+0085 is white space to Rust. */
const HEADER = /^[\s\u0085]*\*\*\* (Add File|Update File|Delete File|Move to):(.*)$/s;

function sectionsOf(patch: string): Section[] {
  const sections: Section[] = [];
  for (const line of patch.split(/\r?\n/)) {
    const [, verb, named = ""] = HEADER.exec(line) ?? [];
    const [file, last] = [named.trim(), sections.at(-1)];
    if (verb === "Move to" && last && last.movesTo === undefined) last.movesTo = file;
    else if (verb) sections.push({ verb, file, lines: [] });
    else last?.lines.push(line);
  }
  return sections;
}

function callsOf({ verb, file, lines, movesTo }: Section): AgentCall[] {
  const marked = (sign: string): string =>
    lines.flatMap((line) => (line.startsWith(sign) ? `${line.slice(1)}\n` : [])).join("");
  const write = (file_path: string): AgentCall => ({ tool: "Write", args: { file_path, content: marked("+") } });
  const edit = { tool: "Edit", args: { file_path: file, old_string: marked("-"), new_string: marked("+") } };
  const own = verb === "Delete File" ? deletion(file) : verb === "Update File" ? [edit] : [write(file)];
  return movesTo === undefined ? own : [...own, write(movesTo), command("mv", file, movesTo)];
}

/** What the patch does to each file. */
export function patchCalls(patch: unknown): AgentCall[] {
  const calls = typeof patch === "string" ? sectionsOf(patch).flatMap(callsOf) : [];
  if (calls.length === 0) throw new Error("the patch names no file");
  return calls;
}
