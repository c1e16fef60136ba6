import { lstatSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { escapeRegex } from "../../parsed/glob.js";
import { keyFile } from "../../runtime/key.js";
import type { LocalFolders } from "../local/paths.js";
import { isShellGlob, shellGlobMatcher } from "../local/shell-glob.js";

export interface OwnFiles {
  /** The root manifest comes last. */
  readonly manifests: readonly string[];
  readonly state: string;
  /** An audit log outside the state folder. */
  readonly audit?: string;
  /** The folder of ahc's package. */
  readonly installation: string;
}

export interface Place {
  /** It covers all that lies within it. */
  readonly path: string;
  readonly what: "manifest" | "settings" | "state" | "key" | "program";
  /** It counts only under its whole path. A folder above it may be removed, as node_modules is from time to time. */
  readonly isAlone?: boolean;
}

const STATE_FOLDERS = ["store", "cache"];
const LOG_ENDINGS = ["", ".head", ".lock"];
const SETTINGS_NAMES = ["settings.json", "settings.local.json"];
/** Any folder's settings can switch hooks off for a session that starts there. */
const ANY_SETTINGS = /\/\.claude\/settings(?:\.local)?\.json$|\/claude-?code\/managed-settings\.(?:json$|d\/)/i;

/** A file that is yet to be made has no true letter case. */
const comparable = (path: string): string => (process.platform === "linux" ? path : path.toLowerCase());

export function isWithin(path: string, folder: string): boolean {
  return comparable(`${path}/`).startsWith(comparable(folder === "/" ? folder : `${folder}/`));
}

function listPlaces({ manifests, state, audit, installation }: OwnFiles, folders: LocalFolders): Place[] {
  const { AHC_AUDIT_KEY_FILE, CLAUDE_PROJECT_DIR, CLAUDE_CONFIG_DIR } = process.env;
  const projects = [CLAUDE_PROJECT_DIR, dirname(manifests.at(-1) as string), folders.context.cwd, folders.context.home];
  const settingsFolders = new Set([...projects.map((folder) => folder && join(folder, ".claude")), CLAUDE_CONFIG_DIR]);
  const packs = join(installation, "manifests", "packs");
  // A folder that also holds the agent's work cannot be closed as a whole.
  const isShared = isWithin(folders.context.cwd, folders.resolve(state) ?? state);
  const logs = [isShared && join(state, "audit.jsonl"), audit].flatMap((log) =>
    log ? LOG_ENDINGS.map((ending) => log + ending) : [],
  );
  const states = [...(isShared ? STATE_FOLDERS.map((name) => join(state, name)) : [state]), ...logs];
  const written: Place[] = [
    ...manifests.map((path): Place => ({ path, what: "manifest", isAlone: dirname(path) === packs })),
    ...[...settingsFolders].flatMap((folder) =>
      folder ? SETTINGS_NAMES.map((name): Place => ({ path: join(folder, name), what: "settings" })) : [],
    ),
    { path: keyFile(), what: "key" },
    ...states.map((path): Place => ({ path, what: "state" })),
    // A search of the key's own folder would print it.
    ...(AHC_AUDIT_KEY_FILE ? [] : [{ path: dirname(keyFile()), what: "key", isAlone: true } as const]),
    { path: join(installation, "dist"), what: "program", isAlone: true },
  ];
  // Replacing a link on the way to a file is as good as editing the file.
  return written.flatMap((place) => {
    const real = folders.resolve(place.path) ?? place.path;
    if (real === place.path) return [place];
    const link = `${folders.resolve(dirname(place.path))}/${basename(place.path)}`;
    return [...new Set([place.path, link, real])].map((path) => ({ ...place, path }));
  });
}

/** Tells a file's hard links apart from other files. */
function sharedInode(path: string): string | undefined {
  try {
    const status = lstatSync(path, { throwIfNoEntry: false });
    return status?.isFile() && status.nlink > 1 ? `${status.dev} ${status.ino}` : undefined;
  } catch {
    return undefined;
  }
}

function withFoldersAbove(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === path ? [] : [path, ...withFoldersAbove(parent)];
}

/** What the guard's decisions rest on. Every path given to it is absolute. */
export class Places {
  readonly all: readonly Place[];

  constructor(files: OwnFiles, folders: LocalFolders) {
    this.all = listPlaces(files, folders);
  }

  /** The place that this path is, or lies in. */
  at(path: string): Place | undefined {
    if (ANY_SETTINGS.test(path)) return { path, what: "settings" };
    const inode = sharedInode(path);
    return this.all.find((place) => isWithin(path, place.path) || (inode && sharedInode(place.path) === inode));
  }

  /** The places that would go with this folder. */
  under(folder: string): Place[] {
    return this.all.filter((place) => !place.isAlone && isWithin(place.path, folder));
  }

  /** The places that a glob may name, the folders above them, and the files that the state always has. */
  matching(pattern: string): string[] {
    if (!isShellGlob(pattern)) return [];
    const candidates = this.all.flatMap(({ path, what, isAlone }) => {
      if (isAlone) return [];
      const inner = what === "state" ? ["audit.jsonl", "store/shared.state"].map((name) => `${path}/${name}`) : [path];
      return inner.flatMap(withFoldersAbove);
    });
    return [...new Set(candidates)].filter(shellGlobMatcher(pattern));
  }

  /** For code that is not parsed: the place whose name stands in it. */
  mentionedIn(text: string, cwd: string): Place | undefined {
    return this.all.find(({ path, what, isAlone }) => {
      // Other things are called `settings.json` or `state` too.
      const isCommon = what === "settings" || (what === "state" && !posix.basename(path).startsWith("."));
      if (what === "settings" && text.includes(".claude") && text.includes(posix.basename(path))) return true;
      const nearby = isWithin(path, cwd) ? `${posix.relative(cwd, path)}${what === "state" ? "/" : ""}` : path;
      const name = isAlone ? path : isCommon ? nearby : posix.basename(path);
      return text.includes(name) && new RegExp(`(?<![\\w.-])${escapeRegex(name)}(?:(?<=/)|(?!\\.?[\\w-]))`).test(text);
    });
  }
}
