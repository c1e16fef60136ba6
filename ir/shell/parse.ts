import type { Folders, ShellRecord } from "../parsed/records.js";

export function parseShell(text: string, _folders: Folders | undefined): ShellRecord {
  return { text, commands: [], opaque: true };
}
