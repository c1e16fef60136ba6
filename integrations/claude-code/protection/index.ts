import type { Declaration } from "../../../ir/action.js";
import { isDict } from "../../../ir/data.js";
import type { Decision } from "../../../ir/decision.js";
import type { ShellRecord } from "../../../ir/parsed/records.js";
import type { Policy } from "../../../ir/policy.js";
import type { LocalFolders } from "../../local/paths.js";
import type { ToolUse } from "../event.js";
import { touchedByLine, touchedByText } from "./commands.js";
import { type HookFiles, type Place, Places } from "./places.js";

interface Surroundings {
  readonly policy: Policy;
  readonly files: HookFiles;
  /** Each way in which a tool may resolve a path. */
  readonly readings: readonly [LocalFolders, ...LocalFolders[]];
  readonly readShell: (line: string) => ShellRecord;
}

const READING_TOOL =
  /^(?:Read|NotebookRead|Grep|Glob|LS|LSP|Web(?:Fetch|Search))$|^mcp__.*__(?:(?:read|get|list|search|view|find)_|directory_tree$)/;
const REMOVING_TOOL = /move|rename|delete|trash/i;
/** Arguments that are content, where a file's name is only mentioned. */
const CONTENT =
  /^(?:content|(?:old|new)_?(?:string|text|source)|text|body|title|subject|description|prompt|query|message|pattern)$/i;
const SHELL_NAMES = ["command", "cmd"];
const LONGEST_PATH = 4096;

const ASK_THE_USER = "The agent may read it with Read or cat, but only the user may change it.";
const MESSAGES: Record<Place["what"] | "control", string> = {
  manifest: `This may change the manifest that guards this session. ${ASK_THE_USER}`,
  settings: `This may change the settings that run the hook. ${ASK_THE_USER}`,
  state: `This may change the hook's state or its audit log. ${ASK_THE_USER}`,
  program: `This may change the program that guards this session. ${ASK_THE_USER}`,
  key: "This reaches the key that signs the audit log, which the agent may neither read nor change.",
  control:
    "Only a person, in their own terminal, may use ahc to answer approvals, control sessions or change the policy.",
};

/** Each string in the arguments, with the name that it stands under. */
function* namedStrings(value: unknown, name: string): Generator<[name: string, text: string]> {
  if (typeof value === "string") yield [name, value];
  else if (Array.isArray(value)) {
    // A command may come as a list of its words.
    if (SHELL_NAMES.includes(name)) yield [name, value.join(" ")];
    for (const item of value) yield* namedStrings(item, name);
  } else if (isDict(value)) for (const [key, inner] of Object.entries(value)) yield* namedStrings(inner, key);
}

function shellNames(declarations: readonly Declaration[]): string[] {
  return declarations.flatMap(({ name, type, items, fields = [] }) =>
    type === "shell" ? name : shellNames(items ? [items] : fields),
  );
}

function touchedByPath(tool: string, path: string, places: Places): Place | undefined {
  const place = places.at(path);
  if (READING_TOOL.test(tool)) return place?.what === "key" ? place : undefined;
  return place ?? (REMOVING_TOOL.test(tool) ? places.under(path)[0] : undefined);
}

function touched({ tool, args }: ToolUse, around: Surroundings): Place | "control" | undefined {
  const { policy, files, readings, readShell } = around;
  const places = new Places(files, readings[0]);
  const { cwd } = readings[0].context;
  const shells = new Set([...SHELL_NAMES, ...policy.actions.flatMap(({ params }) => shellNames(params))]);
  for (const [name, text] of namedStrings(args, "")) {
    let found: Place | "control" | undefined;
    if (tool === "PowerShell" && shells.has(name)) found = touchedByText(text, places, cwd);
    else if (shells.has(name)) found = touchedByLine(readShell(text), places, cwd);
    else if (!CONTENT.test(name) && text !== "" && text.length <= LONGEST_PATH) {
      const paths = new Set(readings.flatMap((folders) => folders.resolve(text.replace(/^file:\/\//, "")) ?? []));
      for (const path of paths) found ??= touchedByPath(tool, path, places);
    }
    if (found) return found;
  }
  return undefined;
}

/** Denies a call that would weaken the hook itself, whatever the manifest says. */
export function protect(use: ToolUse, around: Surroundings): Decision | undefined {
  const found = touched(use, around);
  if (!found) return undefined;
  const message = MESSAGES[found === "control" ? found : found.what];
  return { verdict: "deny", reason: "RULE_MATCHED", action: null, rule: "hook-self-protection", message };
}
