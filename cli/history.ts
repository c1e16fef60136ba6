import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { parseIso, parseWindow } from "../compiler/check/time.js";
import { defaultHookState, MANIFEST_NAME } from "../integrations/local/places.js";
import { foldersUpFrom } from "../integrations/local/project.js";
import type { Facilities } from "../runtime/facilities.js";
import { openState } from "../runtime/folder.js";
import { History } from "../runtime/index.js";
import { locateState, logIn, storeIn } from "../runtime/location.js";
import { option, withOptions } from "./command.js";
import { locateExisting, manifestState, proxyState, type StateOptions, withStateOptions } from "./state.js";

export interface HistoryOptions extends StateOptions {
  readonly history?: boolean;
  /** The command's own, among which may be a manifest that was served. */
  readonly operands?: readonly string[];
  readonly session?: string;
  /** Milliseconds since 1970. */
  readonly since?: number;
}

export function parseSince(text: string): number {
  const seconds = parseWindow(text);
  const time = seconds ? Date.now() - seconds * 1000 : parseIso(text);
  if (Number.isNaN(time))
    throw new InvalidArgumentError("Write it like 15m, 2h, 30d, 2027-06-30 or 2027-06-30T17:00Z.");
  return Math.max(time, 0);
}

/** For a command that can take history in place of files. */
export function withHistoryOptions(command: Command, description = "read the recorded sessions"): Command {
  const filters = [
    option("--session <id>", "only this recorded session"),
    option("--since <time>", "only the sessions in use since then, such as 7d", parseSince),
  ];
  withOptions(command, [option("--history", description), ...filters.map((each) => each.implies({ history: true }))]);
  return withStateOptions(command.hook("preAction", () => void command.setOptionValue("operands", command.args)));
}

/**
 * The folders that are used where none is named, the last used first: this project's `.ahc`, where hooks of 0.1.0 keep
 * their state, that of a server of a manifest here or among `named`, and the hook's. The proxy's comes last.
 */
export function defaultStates(named: readonly string[] = []): string[] {
  const hasStore = (folder: string): boolean => existsSync(storeIn(folder));
  const used = (folder: string): number => statSync(logIn(folder), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const above = foldersUpFrom(resolve("."));
  const inProject = above.map((folder) => join(folder, ".ahc")).find(hasStore) ?? [];
  const manifests = [...readdirSync("."), ...above.map((folder) => join(folder, MANIFEST_NAME)), ...named];
  const served = manifests
    .filter((name) => /\.(?:ya?ml|json)$/i.test(name))
    .map((each) => manifestState("serve", each));
  const all = new Set([inProject, served, defaultHookState()].flat());
  return [...[...all].sort((left, right) => used(right) - used(left)), proxyState()].filter(hasStore);
}

/** The options, with the store that was last used if they name none. */
export function orLastUsed(options: HistoryOptions): StateOptions {
  const { folder, redis } = locateState(options, process.env);
  if (folder || redis) return options;
  const [state, ...others] = defaultStates(options.operands);
  if (!state) throw new Error("no state was kept for this folder: say where the sessions are, with --state or --redis");
  if (others.length > 0) console.error(`Reading ${state}. For another, pass --state: ${others.join(", ")}`);
  return { ...options, state };
}

/** It has no audit log. */
export function openHistoryStore(options: HistoryOptions): Promise<Facilities> {
  return openState({ ...locateExisting(orLastUsed(options)), audit: undefined });
}

export async function withHistoryStore<Result>(
  options: HistoryOptions,
  read: (facilities: Facilities) => Promise<Result>,
): Promise<Result> {
  const facilities = await openHistoryStore(options);
  return read(facilities).finally(() => facilities.store.close());
}

export const NOT_RECORDED = "Sessions are recorded where the manifest has: observability: {record: calls}";

/** The session in which a call was last stopped. */
export async function latestStopped(options: HistoryOptions): Promise<string> {
  const query = { stopped: true, since: options.since, limit: 1 };
  const { events } = await withHistoryStore(options, (facilities) => new History(facilities).list(query));
  if (!events[0]) throw new Error("history holds no call that was stopped, so name one with --session and --step");
  return events[0].root;
}
