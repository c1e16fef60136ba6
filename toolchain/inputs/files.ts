import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";

function jsonFilesIn(folder: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => /\.jsonl?$/.test(name));
  return names.sort().map((name) => join(folder, name));
}

/** Claude Code keeps what belongs to `SESSION.jsonl` in the folder `SESSION`. */
function belongsToTranscript(file: string): boolean {
  const [, session] = /^(.*?)[\\/](?:subagents|tool-results|workflows)[\\/]/.exec(file) ?? [];
  return basename(file) === "sessions-index.json" || (session !== undefined && existsSync(`${session}.jsonl`));
}

/** The files themselves, and the JSON files in and below the folders. */
export function filesIn(paths: readonly string[]): string[] {
  return paths.flatMap((path) => {
    if (path === "-" || !statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
    const files = jsonFilesIn(path).filter((file) => !belongsToTranscript(file));
    if (files.length === 0) throw new Error(`the folder ${path} holds no .json or .jsonl file`);
    return files;
  });
}

/** The transcripts of the sub-agents of a transcript. */
export function subAgentFiles(transcript: string): string[] {
  const folder = join(dirname(transcript), basename(transcript, ".jsonl"), "subagents");
  return existsSync(folder) ? jsonFilesIn(folder).filter((file) => /agent-[^\\/]*\.jsonl$/.test(file)) : [];
}
