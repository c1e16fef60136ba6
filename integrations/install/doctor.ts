// Finds the hooks that apply in a folder, and tries each as its agent would.

import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import type { Dict } from "../../ir/data.js";
import { decodeUtf8 } from "../../ir/utf8.js";
import { type Account, type Agent, type FoundHook, TIMEOUT_SECONDS } from "../agents/agent.js";
import { AGENTS } from "../agents/index.js";
import { firingMark, PROBE_PREFIX } from "../local/marks.js";
import { MANIFEST_NAME } from "../local/places.js";
import { findProject, foldersUpFrom } from "../local/project.js";
import { initCommand, runsHook } from "./command.js";
import { commandOf, entriesOf, parseSettings } from "./settings.js";

type Workplace = Account & { readonly cwd: string };

interface Diagnosis {
  readonly title: string;
  readonly file: string;
  /** Why it does not guard this folder, and what to do. */
  readonly fault?: string;
  /** When the agent last ran it for a new session of this project. */
  readonly fired?: Date;
}

interface SettingsFile {
  readonly file: string;
  readonly project?: string;
  /** The agent reads the file when it is started in this folder. */
  readonly isRead: boolean;
}

const readText = (file: string): string => decodeUtf8(readFileSync(file), file);

function read(file: string): Dict | undefined {
  if (!existsSync(file)) return undefined;
  return file.endsWith(".toml") ? parseToml(readText(file)) : parseSettings(readText(file));
}

function candidatesOf({ setup }: Agent, { cwd, ...account }: Workplace): SettingsFile[] {
  const own = setup.userFile(account);
  const folders = foldersUpFrom(cwd);
  const top = folders.findIndex((folder) => existsSync(join(folder, ".git")));
  const inProjects = folders.flatMap((project, index) =>
    setup.projectFiles.map(({ path, reachesDown }) => ({
      file: join(project, path),
      project,
      isRead: index === 0 || (reachesDown && index <= top),
    })),
  );
  const all = [...inProjects.filter(({ file }) => file !== own), { file: own, isRead: true }];
  return all.filter(({ file }) => existsSync(file));
}

/** Has the hook judge a write to the manifest, which every manifest denies. Nothing is written. */
function probe({ setup, writeStop }: Agent, command: string, { cwd, env }: Workplace): string | undefined {
  const event = setup.probe(PROBE_PREFIX + randomUUID(), cwd, join(cwd, MANIFEST_NAME));
  const options = { cwd, env: { ...env, CLAUDE_PROJECT_DIR: cwd }, timeout: TIMEOUT_SECONDS * 1000 };
  const run = spawnSync("sh", ["-c", command], { ...options, input: JSON.stringify(event), encoding: "utf8" });
  // The denial as this agent reads it, up to its reason.
  const [denial = ""] = JSON.stringify(writeStop({ verdict: "deny", reason: "…" }, event)).split("…");
  if (run.status === 0 && run.stdout.startsWith(denial)) return undefined;
  if (run.status === 0) return "It let the probe through.";
  return `It fails: ${/^(?:ahc hook|\w*Error):.*/m.exec(run.stderr)?.[0] ?? run.error?.message ?? run.stderr.trim()}`;
}

/** Null if the file has no hook of ours. */
function faultOf(name: string, { file, project }: SettingsFile, place: Workplace): string | undefined | null {
  const agent = AGENTS.get(name) as Agent;
  const { format, findFault } = agent.setup;
  const text = readText(file);
  const repair = `To repair it, run${project ? ` in ${project}` : ""}: ${initCommand(name, { user: !project })}`;
  let entries: FoundHook["entries"] = [];
  let commands: string[];
  if ("source" in format) {
    commands = [format.commandIn(text)];
    if (format.source(format.commandIn(text)) !== text.replaceAll("\r\n", "\n")) return `It was edited. ${repair}`;
  } else {
    if (!/\bahc\b/.test(text)) return null;
    const settings = parseSettings(text, format.allowsComments === true);
    entries = entriesOf(settings, format).filter((found) => runsHook(commandOf(found)));
    const missing = format.events.filter((event) => !entries.some((found) => found.event === event));
    if (entries.length === 0 && !runsHook(text)) return null;
    if (missing.length > 0) return `It does not run on every ${missing.join(", ")}. ${repair}`;
    commands = [...new Set(entries.map(commandOf))];
  }
  if (commands.some((command) => command.includes(" --observe"))) return `It only observes. ${repair}`;
  const failure = commands.map((command) => probe(agent, command, place)).find(Boolean);
  if (failure) return /\brun: /i.test(failure) ? failure : `${failure}\n${repair}`;
  return findFault?.({ ...place, file, project, entries, read });
}

function diagnoseAgent(name: string, agent: Agent, place: Workplace): Diagnosis[] {
  const { title } = agent;
  const fired = statSync(firingMark(name, findProject(place.cwd, place.home).root), { throwIfNoEntry: false })?.mtime;
  const diagnose = (candidate: SettingsFile): Diagnosis[] => {
    const { file } = candidate;
    try {
      const fault = faultOf(name, candidate, place);
      return fault === null ? [] : [{ title, file, fault, fired }];
    } catch (error) {
      return [{ title, file, fault: `The settings cannot be read: ${(error as Error).message}` }];
    }
  };
  const candidates = candidatesOf(agent, place);
  const found = candidates.flatMap((candidate) => (candidate.isRead ? diagnose(candidate) : []));
  if (found.length > 0) return found;
  const fault = `${title} does not read it when it starts in this folder. Run: ${initCommand(name, { user: true })}`;
  return candidates
    .filter(({ file, isRead }) => !isRead && runsHook(readText(file)))
    .map(({ file }) => ({ title, file, fault }));
}

export function diagnose(place: Workplace): Diagnosis[] {
  return [...AGENTS].flatMap(([name, agent]) => diagnoseAgent(name, agent, place));
}
