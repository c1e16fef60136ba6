// The facts that manifests/packs/self-protection.yaml decides on. Nothing here gives a verdict.

import { unescape as unescapeAddress } from "node:querystring";
import type { Declaration } from "../../ir/action.js";
import { type Dict, isDict } from "../../ir/data.js";
import { getOrInsert } from "../../ir/maps.js";
import { declarationsIn, type Policy } from "../../ir/policy.js";
import { actionsOf } from "../../ir/routing.js";
import type { ShellRecord } from "../../parsed/records.js";
import { parseShell } from "../../parsed/shell/parse.js";
import { FoldingFolders, type LocalFolders } from "../local/paths.js";
import { withRealPaths } from "../local/shell-paths.js";
import { type Installation, isWithin, OwnFiles } from "./own-files.js";
import { pathFacts } from "./paths.js";
import { lineFacts } from "./shell.js";

interface ProtectedHost extends Installation {
  readonly name: "hook" | "proxy";
  readonly policy: Policy;
}

const SHELL_NAMES = ["command", "cmd"];
const LONGEST_PATH = 4096;
const ADDRESS = /^(?:https?:\/\/|[\w.]+:\d)\S*$/i;

/** What each of the tool's actions declares for a value. One that declares nothing may take it for anything. */
type Declared = readonly (Pick<Declaration, "type" | "items" | "values" | "fields"> | undefined)[];
type NamedString = readonly [name: string, text: string, declared: Declared];

const isShell = (one: Declared[number]): boolean => one?.type === "shell";
const shellNames = new WeakMap<Policy, string[]>();

/** Each string in the arguments, with the name that it stands under. A key is one too: `{files: {"a.txt": "…"}}`. */
function* namedStrings(value: unknown, name: string, declared: Declared): Generator<NamedString> {
  if (typeof value === "string") yield [name, value, declared];
  else if (Array.isArray(value)) {
    // A command may come as a list of its words.
    if (SHELL_NAMES.includes(name)) yield [name, value.join(" "), []];
    const ofItems = declared.map((one) => one?.items);
    for (const item of value) yield* namedStrings(item, name, ofItems);
  } else if (isDict(value)) {
    for (const [key, inner] of Object.entries(value)) {
      if (/[./]/.test(key)) yield [name, key, []];
      const ofKey = declared.map((one) => one?.values ?? one?.fields?.find((field) => field.name === key));
      yield* namedStrings(inner, key, ofKey);
    }
  }
}

function isSurelyLine([name, , declared]: NamedString): boolean {
  if (SHELL_NAMES.includes(name)) return !declared.some((one) => one?.type === "path");
  return declared.length > 0 && declared.every(isShell);
}

/** It may be if any action takes a line under that name. One that is not surely a line is read as a path too. */
function mayBeLine(policy: Policy, [name, , declared]: NamedString): boolean {
  const named = (): string[] => declarationsIn(policy).flatMap((one) => (isShell(one) ? one.name : []));
  return SHELL_NAMES.includes(name) || declared.some(isShell) || getOrInsert(shellNames, policy, named).includes(name);
}

/** Where a tool may take the text to lead. */
function pathsIn(text: string, folders: LocalFolders): string[] {
  if (text === "" || text.length > LONGEST_PATH) return [];
  const { cwd, home } = folders.context;
  const isAddress = /^file:/i.test(text) && URL.canParse(text);
  const spellings = isAddress ? [text.replace(/^file:\/\//, ""), unescapeAddress(new URL(text).pathname)] : [text];
  // Some tools fold `..` before they follow links.
  const readings = text.includes("..") ? [folders, new FoldingFolders(cwd, home)] : [folders];
  return spellings.flatMap((path) => readings.flatMap((reading) => reading.resolve(path) ?? []));
}

function argumentFacts([name, text]: NamedString, folders: LocalFolders, files: OwnFiles): Dict[] {
  const paths = pathsIn(text, folders).flatMap((path) => pathFacts(path, files));
  const mentionsFile = files.isMentionedIn(text);
  const address = ADDRESS.test(text) ? { address: text } : undefined;
  return paths.length > 0 || mentionsFile || address ? [{ name, mentionsFile, paths, ...address }] : [];
}

/** The value of `context.ahc` for a call. */
export function protectionFacts(
  host: ProtectedHost,
  { tool, args }: { readonly tool: string; readonly args: Dict },
  folders: LocalFolders,
  readShell = (line: string): ShellRecord => withRealPaths(parseShell(line, folders.context), folders),
): Dict {
  const files = new OwnFiles(host, folders);
  const declared = (actionsOf(host.policy, tool) ?? []).map(
    ({ params }) => ({ type: "dict", fields: params }) as const,
  );
  const strings = [...namedStrings(args, "", declared)];
  return {
    host: host.name,
    stateInCwd: files.all.some(({ kind, path }) => kind === "state" && isWithin(path, files.cwd)),
    arguments: strings.flatMap((one) => (isSurelyLine(one) ? [] : argumentFacts(one, folders, files))),
    lines: strings.filter((one) => mayBeLine(host.policy, one)).map(([, text]) => lineFacts(readShell(text), files)),
  };
}
