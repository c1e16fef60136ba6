import { lstatSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { attempt } from "../../ir/attempt.js";
import type { Policy } from "../../ir/policy.js";
import { escapeRegex } from "../../parsed/glob.js";
import { composed } from "../../parsed/path.js";
import { registryOf, signingKeyFile } from "../../programs/registry/places.js";
import { keyFile, secretFile } from "../../runtime/key.js";
import { storeIn } from "../../runtime/location.js";
import { AGENTS } from "../agents/index.js";
import type { LocalFolders } from "../local/paths.js";
import { defaultHookState, INSTALLED_FOLDER, MANIFEST_NAME, userManifest } from "../local/places.js";
import { foldersUpFrom } from "../local/project.js";
import { isShellGlob, shellGlobMatcher } from "../local/shell-glob.js";

/** Where a hook or a proxy keeps what its decisions rest on. */
export interface Installation {
  /** The root manifest comes last. */
  readonly manifests: readonly string[];
  /** The project's root, if that is not the root manifest's folder. */
  readonly project?: string;
  readonly state?: string;
  /** An audit log outside the state folder. */
  readonly audit?: string;
  /** The folder of ahc's package. */
  readonly program: string;
  readonly env: Readonly<NodeJS.ProcessEnv>;
  /** It says where the registry of programs is. */
  readonly policy?: Policy;
}

export interface OwnFile {
  /** It covers all that lies within it. */
  readonly path: string;
  readonly kind: "manifest" | "settings" | "state" | "store" | "key" | "program";
  /** It counts only under its whole path. A folder above it may be removed, as node_modules is from time to time. */
  readonly isAlone?: boolean;
  /** It covers its head and its rotated files too, whose names add an ending. */
  readonly isLog?: boolean;
}

/** A file that is yet to be made has no true letter case, and on any system its folder may ignore case. */
const comparable = (path: string): string => composed(path.toLowerCase());

/** What each path in the folder starts with. */
const prefixOf = (folder: string): string => comparable(folder === "/" ? folder : `${folder}/`);

export const isWithin = (path: string, folder: string): boolean => prefixOf(path).startsWith(prefixOf(folder));

function stateFiles({ state, audit }: Installation, folders: LocalFolders): OwnFile[] {
  const log = (path: string): OwnFile => ({ path, kind: "state", isLog: true });
  const logs = audit ? [log(audit)] : [];
  if (!state) return logs;
  // A folder that also holds the agent's work cannot be closed as a whole.
  const isShared = isWithin(folders.context.cwd, folders.resolve(state) ?? state);
  if (!isShared) return [{ path: state, kind: "state" }, ...(audit && isWithin(audit, state) ? [] : logs)];
  return [{ path: join(state, "store"), kind: "state" }, log(join(state, "audit.jsonl")), ...logs];
}

function listOwnFiles(installation: Installation, folders: LocalFolders): OwnFile[] {
  const { manifests, program, state, env, policy, project = dirname(manifests.at(-1) as string) } = installation;
  const { cwd, home } = folders.context;
  const projects = [...new Set([project, cwd])];
  const settings = new Set([...AGENTS.values()].flatMap((agent) => agent.settingsFiles(projects, { home, env })));
  const stores = new Set([state ?? defaultHookState(), defaultHookState()].map(storeIn));
  const packs = join(program, "manifests", "packs");
  const written: OwnFile[] = [
    ...manifests.map((path): OwnFile => ({ path, kind: "manifest", isAlone: isWithin(path, packs) })),
    { path: userManifest(home, env), kind: "manifest" },
    ...[...settings].map((path): OwnFile => ({ path, kind: "settings" })),
    { path: keyFile(), kind: "key" },
    { path: signingKeyFile(), kind: "key" },
    // It signs a browser in to the console.
    { path: secretFile("operator.token"), kind: "key" },
    // Beside the programs it holds the runs that they came from.
    ...(policy
      ? [{ path: registryOf(manifests.at(-1) as string, policy), kind: "store", isAlone: true } as const]
      : []),
    // It holds what the user and the tools have said, in other sessions too.
    ...[...stores].map((path): OwnFile => ({ path, kind: "store", isAlone: true })),
    ...stateFiles(installation, folders),
    // A search of the key's own folder would print it.
    ...(env.AHC_AUDIT_KEY_FILE ? [] : [{ path: dirname(keyFile()), kind: "key", isAlone: true } as const]),
    // The sockets of resident hooks lie there.
    { path: secretFile("hook"), kind: "state" },
    { path: join(program, "dist"), kind: "program", isAlone: true },
    { path: join(home, INSTALLED_FOLDER), kind: "program", isAlone: true },
  ];
  // Replacing a link on the way to a file is as good as editing the file.
  return written.flatMap((file) => {
    const real = folders.resolve(file.path) ?? file.path;
    if (real === file.path) return [file];
    const link = `${folders.resolve(dirname(file.path))}/${basename(file.path)}`;
    return [...new Set([file.path, link, real])].map((path) => ({ ...file, path }));
  });
}

/** Tells a file's hard links apart from other files. */
function sharedInode(path: string): string | undefined {
  const status = attempt(() => lstatSync(path, { throwIfNoEntry: false }));
  return status?.isFile() && status.nlink > 1 ? `${status.dev} ${status.ino}` : undefined;
}

/** The guard's own files. Every path given to it is absolute. */
export class OwnFiles {
  readonly all: readonly (OwnFile & { readonly prefix: string })[];
  /** Where the call runs. */
  readonly cwd: string;

  constructor(installation: Installation, folders: LocalFolders) {
    this.cwd = folders.context.cwd;
    this.all = listOwnFiles(installation, folders).map((file) => ({ prefix: prefixOf(file.path), ...file }));
  }

  /** The file that this path is, or lies in. */
  at(path: string): OwnFile | undefined {
    if ([...AGENTS.values()].some((agent) => agent.anySettingsFile.test(path))) return { path, kind: "settings" };
    // A later session may start beside it.
    if (posix.basename(path).toLowerCase() === MANIFEST_NAME) return { path, kind: "manifest" };
    const [inode, prefix] = [sharedInode(path), prefixOf(path)];
    return this.all.find(
      (file) =>
        prefix.startsWith(file.prefix) ||
        (file.isLog && comparable(path).startsWith(comparable(`${file.path}.`))) ||
        (inode && sharedInode(file.path) === inode),
    );
  }

  /** The files that would go with this folder. */
  under(folder: string): OwnFile[] {
    const prefix = prefixOf(folder);
    return this.all.filter((file) => !file.isAlone && file.prefix.startsWith(prefix));
  }

  /** The files that a glob may name, the folders above them, and the files that the state always has. */
  matching(pattern: string): string[] {
    if (!isShellGlob(pattern)) return [];
    const candidates = this.all.flatMap(({ path, kind, isAlone, isLog }) => {
      if (isAlone) return [];
      const inside = ["/audit.jsonl", "/store/state.db", "/state.db"];
      const endings = isLog ? ["", ".head"] : kind === "state" ? inside : [""];
      return endings.flatMap((ending) => foldersUpFrom(path + ending).slice(0, -1));
    });
    return [...new Set(candidates)].filter(shellGlobMatcher(pattern));
  }

  /** For code that is not parsed: whether a file's name stands in it. */
  isMentionedIn(code: string, among: readonly OwnFile[] = this.all): boolean {
    const { cwd } = this;
    const text = code.replaceAll("\\", "/");
    return among.some(({ path, kind, isAlone, isLog }) => {
      const base = path.slice(path.lastIndexOf("/") + 1);
      if (!text.includes(base)) return false;
      if (kind === "settings" && text.includes(posix.basename(posix.dirname(path)))) return true;
      const inQuotes = (): RegExp => new RegExp(`["'](?:\\./)?${escapeRegex(posix.relative(cwd, path))}/`);
      if (kind === "store" && isWithin(path, cwd) && inQuotes().test(text)) return true;
      // Other things are called `settings.json` or `state` too.
      const isCommon = kind === "settings" || (kind === "state" && !base.startsWith(".") && !isLog);
      const nearby = isWithin(path, cwd) ? `${posix.relative(cwd, path)}${kind === "state" ? "/" : ""}` : path;
      const name = isAlone ? path : isCommon ? nearby : base;
      const end = isLog ? "" : "(?:(?<=/)|(?!\\.?[\\w-]))";
      return text.includes(name) && new RegExp(`(?<![\\w.-])${escapeRegex(name)}${end}`).test(text);
    });
  }
}
