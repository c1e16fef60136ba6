import type { Folders, ShellRecord } from "../../parsed/records.js";
import { parseShell as parse } from "../../parsed/shell/parse.js";

const parsed = new Map<string, ShellRecord>();

/** Stands in for the parser in the hook's bundle, where the session and the engine both read the same line. */
export function parseShell(text: string, folders: Folders | undefined): ShellRecord {
  const key = JSON.stringify([folders?.cwd, folders?.home, text]);
  const record = parsed.get(key) ?? parse(text, folders);
  parsed.set(key, record);
  return record;
}
