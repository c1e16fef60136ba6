import type { Declaration } from "../../ir/action.js";
import { isDict } from "../../ir/data.js";
import { type Decision, grantKey } from "../../ir/decision.js";
import type { Policy } from "../../ir/policy.js";
import type { Request } from "../../ir/request.js";
import type { ShellRecord } from "../../parsed/records.js";
import type { LocalFolders } from "../local/paths.js";
import { sweepsState, touchedByLine, touchedByText } from "./commands.js";
import { type OwnFiles, type Place, Places } from "./places.js";

interface Surroundings {
  /** The name under which its decisions are logged. */
  readonly rule: string;
  readonly policy: Policy;
  readonly files: OwnFiles;
  /** Each way in which a tool may resolve a path. */
  readonly readings: readonly [LocalFolders, ...LocalFolders[]];
  readonly readShell: (line: string) => ShellRecord;
}

const READING_TOOL =
  /^(?:Read|NotebookRead|Grep|Glob|LS|LSP|Web(?:Fetch|Search))$|(?:^|__)(?:(?:read|get|list|search|view|find)(?:_|$)|directory_tree$)/;
const REMOVING_TOOL = /move|rename|delete|trash/i;
/** Arguments that are content, where a file's name is only mentioned. */
const CONTENT =
  /^(?:content|(?:old|new)_?(?:string|text|source)|text|body|title|subject|description|prompt|query|message|pattern|activeForm|question|header|label|plan)$/i;
const SHELL_NAMES = ["command", "cmd"];
const LONGEST_PATH = 4096;

const ASK_THE_USER = "The agent may read it, but only the user may change it.";
const SWEEP =
  "This removes ignored files, and with them the guard's state and its audit log. Name the folders to clean.";
const MESSAGES: Record<Place["what"] | "control", string> = {
  manifest: `This may change the manifest that guards this session. ${ASK_THE_USER}`,
  settings: `This may change the settings that run the hook. ${ASK_THE_USER}`,
  state: `This may change the guard's state or its audit log. ${ASK_THE_USER}`,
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

/** Stops the calls that would weaken the guard itself, whatever the manifest says. */
export class Protection {
  readonly #around: Surroundings;
  readonly #places: Places;
  readonly #shellNames: ReadonlySet<string>;

  constructor(around: Surroundings) {
    this.#around = around;
    this.#places = new Places(around.files, around.readings[0]);
    this.#shellNames = new Set([...SHELL_NAMES, ...around.policy.actions.flatMap(({ params }) => shellNames(params))]);
  }

  /** The manifest's decision on the request, or a stricter one. */
  restrict(decision: Decision, { tool, args = {}, sessionFacts }: Request): Decision {
    if (decision.verdict === "deny") return decision;
    const { rule, readings, readShell } = this.#around;
    const ruling = { reason: "RULE_MATCHED", action: decision.action, rule } as const;
    const strings = [...namedStrings(args, "")];
    for (const [name, text] of strings) {
      const found = this.#touched(tool, name, text);
      if (found) return { verdict: "deny", ...ruling, message: MESSAGES[found === "control" ? found : found.what] };
    }
    if (decision.verdict !== "allow" || sessionFacts?.granted?.includes(grantKey(ruling))) return decision;
    const sweeps = strings.some(
      ([name, text]) =>
        this.#shellNames.has(name) && sweepsState(readShell(text), this.#places, readings[0].context.cwd),
    );
    return sweeps ? { verdict: "ask", ...ruling, message: SWEEP, approvers: [] } : decision;
  }

  #touched(tool: string, name: string, text: string): Place | "control" | undefined {
    const { readings, readShell } = this.#around;
    const { cwd } = readings[0].context;
    if (this.#shellNames.has(name)) {
      return tool === "PowerShell"
        ? touchedByText(text, this.#places, cwd)
        : touchedByLine(readShell(text), this.#places, cwd);
    }
    if (CONTENT.test(name) || text === "" || text.length > LONGEST_PATH) return undefined;
    const written = text.replace(/^file:\/\//, "");
    // The readings differ only on `..`.
    const paths = (written.includes("..") ? readings : [readings[0]]).flatMap(
      (folders) => folders.resolve(written) ?? [],
    );
    return paths.map((path) => touchedByPath(tool, path, this.#places)).find(Boolean);
  }
}
