import { parseEmail } from "../parsed/email.js";
import { parsePath } from "../parsed/path.js";
import type { Folders, ShellRecord } from "../parsed/records.js";
import { parseShell } from "../parsed/shell/parse.js";
import { parseTime } from "../parsed/time.js";
import { parseUrl } from "../parsed/url.js";
import type { Parsers } from "./shape.js";

let last: { readonly text: string; readonly folders: Folders; readonly record: ShellRecord } | undefined;

/** A session reads one call's line again for each of the facts about it. */
export function parseShellOnce(text: string, { cwd, home, project }: Folders = {}, base?: string): ShellRecord {
  const folders = { cwd, home, project: base === undefined ? project : undefined };
  if (
    last?.text !== text ||
    last.folders.cwd !== cwd ||
    last.folders.home !== home ||
    last.folders.project !== folders.project
  ) {
    last = { text, folders, record: parseShell(text, folders) };
  }
  return last.record;
}

export const PARSERS: Required<Parsers> = {
  url: parseUrl,
  email: parseEmail,
  path: parsePath,
  shell: parseShellOnce,
  time: parseTime,
};
