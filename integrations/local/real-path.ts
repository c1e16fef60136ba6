import { type Dirent, existsSync, lstatSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { posix, win32 } from "node:path";
import { attempt } from "../../ir/attempt.js";
import { getOrInsert } from "../../ir/maps.js";
import { composed } from "../../parsed/path.js";
import { errorCode } from "../../runtime/files/disk.js";

/** More than any system follows. */
const MOST_LINKS = 64;

type FileKind = "link" | "other" | "missing";

export function isWindowsPath(path: string): boolean {
  return /^(?:[a-z]:[\\/]|\\\\)/i.test(path);
}

function kindOf(path: string): FileKind {
  try {
    const status = lstatSync(path, { throwIfNoEntry: false });
    return status === undefined ? "missing" : status.isSymbolicLink() ? "link" : "other";
  } catch (error) {
    // A tool that runs as this user gets no further either.
    if (["ENOTDIR", "EACCES"].includes(errorCode(error) ?? "")) return "missing";
    throw error;
  }
}

/** The file system as one call finds it. Its paths share most of their folders, so each is looked at once. */
export class DiskView {
  readonly kinds = new Map<string, FileKind>();
  readonly trueNames = new Map<string, string>();
}

const caseless = (name: string): string => composed(name.toUpperCase().toLowerCase());

/** A name as its folder lists it. That differs only where case is ignored, as in a folder of Windows under WSL. */
function listedName(folder: string, name: string): string {
  const other = name === name.toUpperCase() ? name.toLowerCase() : name.toUpperCase();
  if (other === name || !existsSync(`${folder}/${other}`)) return name;
  const names = entriesIn(`${folder}/`).map((entry) => entry.name);
  return names.includes(name) ? name : (names.find((listed) => caseless(listed) === caseless(name)) ?? name);
}

/** The path of these segments, which exists and has no links. The root is empty. */
function inTrueCase(segments: readonly string[], disk: DiskView): string {
  const name = segments.at(-1);
  if (name === undefined) return "";
  const written = `/${segments.join("/")}`;
  return getOrInsert(disk.trueNames, written, () => {
    // Linux's `realpath` leaves the letter case as it was given.
    if (process.platform !== "linux") return realpathSync.native(written);
    const folder = inTrueCase(segments.slice(0, -1), disk);
    return `${folder}/${listedName(folder, name)}`;
  });
}

/** The system's own `realpath` cannot serve alone: it fails on a dangling link and on a file yet to be written. */
function followPosix(path: string, disk: DiskView, onLink?: (link: string) => void): string {
  const ahead = path.split("/").reverse();
  const found: string[] = [];
  const missing: string[] = [];
  let links = 0;
  for (let segment = ahead.pop(); segment !== undefined; segment = ahead.pop()) {
    if (segment === "" || segment === ".") continue;
    if (segment === "..") {
      (missing.length > 0 ? missing : found).pop();
      continue;
    }
    const next = missing.length > 0 ? undefined : `/${[...found, segment].join("/")}`;
    const kind = next === undefined ? "missing" : getOrInsert(disk.kinds, next, () => kindOf(next));
    if (kind !== "link") {
      (kind === "missing" ? missing : found).push(segment);
      continue;
    }
    if (++links > MOST_LINKS) throw new Error("The path has a loop of symbolic links.");
    onLink?.(next as string);
    const target = readlinkSync(next as string);
    if (target.startsWith("/")) found.length = 0;
    ahead.push(...target.split("/").reverse());
  }
  return [inTrueCase(found, disk), ...missing].join("/") || "/";
}

/** Windows folds `..` before it follows a link. */
function followWindows(path: string, links = 0): string {
  const parent = win32.dirname(path);
  if (existsSync(path)) return realpathSync.native(path);
  if (parent === path) return path;
  const folder = followWindows(parent, links);
  const named = win32.join(folder, win32.basename(path));
  if (kindOf(named) !== "link") return named;
  if (links > MOST_LINKS) throw new Error("The path has a loop of symbolic links.");
  return followWindows(win32.resolve(folder, readlinkSync(named)), links + 1);
}

function realWindowsPath(path: string, start: string): string {
  const native = (text: string): string =>
    text
      .replace(/^[\\/]{2}[?.][\\/](?:(UNC[\\/])|(?=[a-z]:))/i, (_, share) => (share ? "\\\\" : ""))
      .replace(/^\/UNC\//, "//")
      .replace(/^\/([a-z])(?:\/|$)/i, "$1:/");
  // A stream's name, and dots and spaces at the end, are other spellings of the same file.
  const absolute = win32.resolve(native(start), native(path));
  const plain = absolute.replace(/(?<!^[a-z]):[^\\]*/gi, "").replace(/(?<![. ])[. ]+(?=\\|$)/g, "");
  const real = process.platform === "win32" ? followWindows(plain) : plain;
  const slashed = real.replaceAll("\\", "/").replace(/^\/\//, "/UNC/").replace(/\/$/, "");
  return slashed.replace(/^([a-z]):/i, (_, drive: string) => `/${drive.toLowerCase()}`);
}

/**
 * The file that `path` names from the absolute folder `start`, whether or not it exists yet. Null where that cannot be
 * known. Windows paths come out as Git Bash writes them: `C:\a` as `/c/a`, and `\\host\share` as `/UNC/host/share`.
 */
export function realPath(path: string, start: string, windows: boolean, disk: DiskView): string | null {
  if (windows) return attempt(() => realWindowsPath(path, start)) ?? null;
  return attempt(() => followPosix(path.startsWith("/") ? path : `${start}/${path}`, disk)) ?? null;
}

function onlyRootChanges(folder: string): boolean {
  const { uid, mode } = lstatSync(folder);
  return uid === 0 && (mode & 0o022) === 0 && (folder === "/" || onlyRootChanges(posix.dirname(folder)));
}

/** Whether a tool that runs as this user could have made none of the links on an absolute path. */
export function hasOnlySystemLinks(path: string): boolean {
  // Root can make any link, and on Windows there is no telling.
  if (!process.geteuid?.()) return false;
  const links: string[] = [];
  followPosix(path, new DiskView(), (link) => links.push(link));
  return links.every((link) => onlyRootChanges(posix.dirname(link)));
}

export function entriesIn(folder: string): Dirent[] {
  // A tool cannot list it either.
  return attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** An absolute, composed path, and those that exist and compose to it. On Linux each of them is another file. */
export function spellingsOnDisk(path: string): string[] {
  if (!/\P{ASCII}/u.test(path)) return [path];
  let spellings = [""];
  for (const segment of path.split("/").slice(1)) {
    const namesIn = (folder: string): string[] => {
      const listed = /\P{ASCII}/u.test(segment) ? entriesIn(`${folder}/`).map(({ name }) => name) : [];
      return [segment, ...listed.filter((name) => name !== segment && composed(name) === segment)];
    };
    spellings = spellings.flatMap((folder) => namesIn(folder).map((name) => `${folder}/${name}`)).slice(0, MOST_LINKS);
  }
  return spellings;
}
