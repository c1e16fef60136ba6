import { existsSync, realpathSync } from "node:fs";
import { join, sep } from "node:path";
import { isDict, member } from "../../ir/data.js";
import { shellWord } from "../local/shell-word.js";
import { EVENT_NAMES } from "./claude-code.js";

const STATE_FOLDER = ".ahc";
export const SETTINGS_FILE = join(".claude", "settings.json");

const inProject = (path: string): string => `"\${CLAUDE_PROJECT_DIR:-.}/${path}"`;
/** `|| exit 2` blocks on versions of Claude Code that do not know `onFailure`, if Node or ahc is missing. */
const ARGUMENTS = ` hook ${inProject("ahc.yaml")} --state ${inProject(STATE_FOLDER)} || exit 2`;

/** It names the project's own copy of ahc if that is the one at `installation`, and then works on every clone. */
export function hookCommand(project: string, installation: string): string {
  const local = join(project, "node_modules", "ahc-policy");
  const program =
    existsSync(local) && realpathSync(local) === realpathSync(installation)
      ? inProject("node_modules/ahc-policy/dist/ahc.cjs")
      : shellWord(join(installation, "dist", "ahc.cjs").replaceAll(sep, "/"));
  return `node ${program}${ARGUMENTS}`;
}

function withHook(groups: unknown, event: string, command: string): unknown[] {
  if (!Array.isArray(groups)) throw new Error(`hooks.${event} is not a list`);
  const hook = { type: "command", command, onFailure: "block" };
  // One that was narrowed to some tools, or runs in the background, does not guard the session.
  const ours = groups
    .filter((group) => ["*", ""].includes((member(group, "matcher") ?? "") as string))
    .flatMap((group) => member(group, "hooks") ?? [])
    .find(
      (known) => `${member(known, "command")}`.endsWith(ARGUMENTS) && !member(known, "async") && !member(known, "if"),
    );
  if (!ours) return [...groups, event.includes("ToolUse") ? { matcher: "*", hooks: [hook] } : { hooks: [hook] }];
  Object.assign(ours, hook);
  return groups;
}

/** The settings with the hook on every event that it needs. They come back as they were if it is there already. */
export function mergeSettings(text: string, command: string): string {
  const settings: unknown = JSON.parse(text.trim() || "{}");
  if (!isDict(settings)) throw new Error("it does not hold an object");
  if (settings.disableAllHooks === true) throw new Error("disableAllHooks would keep the hook from running");
  const hooks = settings.hooks ?? {};
  if (!isDict(hooks)) throw new Error("hooks is not an object");
  const before = JSON.stringify(settings);
  const events = EVENT_NAMES.map((event) => [event, withHook(hooks[event] ?? [], event, command)]);
  const merged = { ...settings, hooks: { ...hooks, ...Object.fromEntries(events) } };
  if (JSON.stringify(merged) === before) return text;
  const written = `${JSON.stringify(merged, null, /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2)}\n`;
  return text.includes("\r\n") ? written.replaceAll("\n", "\r\n") : written;
}

/** A `.gitignore` that covers the state, which holds what the agent has read. */
export function ignoreState(text: string): string {
  if (text.split("\n").some((line) => line.trim().replace(/^\/|\/$/g, "") === STATE_FOLDER)) return text;
  const lineBreak = text.includes("\r\n") ? "\r\n" : "\n";
  return `${text}${text === "" || text.endsWith("\n") ? "" : lineBreak}${STATE_FOLDER}/${lineBreak}`;
}
