// Rules are written once, for Claude Code's tools. Each other agent has a table that puts its calls in those terms.

import { type Dict, member } from "../../ir/data.js";
import { shellWord } from "../local/shell-word.js";
import type { AgentCall } from "./agent.js";
import { optionalText } from "./fields.js";

type ToolTranslation = (args: Dict) => AgentCall[];

/** A name alone leaves the arguments as they are. */
export type ToolTable = Readonly<Record<string, string | ToolTranslation>>;

/** A tool that the table lacks is called `otherwise`. */
export function translate(table: ToolTable, tool: string, args: Dict, otherwise = tool): AgentCall[] {
  const known = (Object.hasOwn(table, tool) && table[tool]) || otherwise;
  return typeof known === "string" ? [{ tool: known, args }] : known(args);
}

/** `names` leads from the agent's name for an argument to Claude Code's, which it replaces if both are sent. */
export function renamed(tool: string, names: Readonly<Record<string, string>>): ToolTranslation {
  return (given) => {
    const kept = Object.entries(given).filter(([name]) => !Object.hasOwn(names, name));
    const moved = Object.entries(names).flatMap(([from, to]) => (given[from] == null ? [] : [[to, given[from]]]));
    return [{ tool, args: Object.fromEntries([...kept, ...moved]) }];
  };
}

/** One call for each item, if the argument is a list. */
export function forEach(name: string, translation: ToolTranslation): ToolTranslation {
  return (args) => {
    const items = [args[name]].flat();
    return (items.length > 0 ? items : [undefined]).flatMap((item) => translation({ ...args, [name]: item }));
  };
}

/** Its folder may be given by one of these arguments. The rest are left out, so that a retry is the same call. */
export function shell(...folderNames: string[]): ToolTranslation {
  return (args) => {
    const workdir = folderNames.map((name) => optionalText(args, name)).find(Boolean);
    return [{ tool: "Bash", args: { command: args.command ?? null }, workdir }];
  };
}

/** What is typed into a running program may be a line of shell. With nothing typed, the call only waits for output. */
export function typed(name: string): ToolTranslation {
  return (args) => (args[name] ? renamed("Bash", { [name]: "command" })(args) : [{ tool: "TaskOutput", args }]);
}

export function command(program: string, ...files: string[]): AgentCall {
  return { tool: "Bash", args: { command: `${program} -- ${files.map(shellWord).join(" ")}` } };
}

/** Claude Code has no tool for it, so it must pass both the rules on edits and those on `rm`. */
export function deletion(file_path: string): AgentCall[] {
  return [{ tool: "Edit", args: { file_path, old_string: "", new_string: "" } }, command("rm", file_path)];
}

const LINE_NAMES = ["command", "cmd", "commandLine", "shell_command"];

/** Text is taken for shell as it stands, and a list for its words. */
function asShell(value: unknown): string | undefined {
  if (typeof value === "string") return value;
  const isWords = Array.isArray(value) && value.every((word) => typeof word !== "object");
  return isWords ? value.map((word) => shellWord(String(word))).join(" ") : undefined;
}

/** The lines of shell that an MCP tool may make of its arguments, as calls of Bash. It ignores those it does not know. */
export function shellLinesIn(args: Dict): AgentCall[] {
  const rest = asShell(args.args);
  const starts = LINE_NAMES.flatMap((name) => asShell(args[name]) ?? []);
  const lines = starts.flatMap((start) => {
    if (!rest) return start;
    const isWholeLine = /\s/.test(start);
    return isWholeLine ? [`${start} ${rest}`, start] : `${start} ${rest}`;
  });
  const workdir = [args.cwd, args.workdir, args.directory].find((folder) => typeof folder === "string");
  return [...new Set(lines)].map((command) => ({ tool: "Bash", args: { command }, workdir }));
}

/** What a call comes to under a manifest that has Claude Code's tools. */
export function judgedCalls(call: AgentCall): AgentCall[] {
  const { tool, args } = call;
  const socket = tool === "Monitor" && args.command === undefined && member(args.ws, "url");
  if (typeof socket === "string") return [{ tool: "WebFetch", args: { ...args, url: socket.replace(/^ws/i, "http") } }];
  if (tool === "Grep" && args.path === "") return [{ ...call, args: { ...args, path: "." } }];
  return tool.startsWith("mcp__") ? [call, ...shellLinesIn(args)] : [call];
}
