import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { win32 } from "node:path";

/** More than any system follows. */
const MOST_LINKS = 64;
const WINDOWS_ROOT = /^(?:[a-z]:[\\/]|\\\\)/i;

export function isWindowsPath(path: string): boolean {
  return WINDOWS_ROOT.test(path);
}

function kindOf(path: string): "link" | "other" | "missing" {
  try {
    const status = lstatSync(path, { throwIfNoEntry: false });
    return status === undefined ? "missing" : status.isSymbolicLink() ? "link" : "other";
  } catch (error) {
    // A tool that runs as this user gets no further either.
    if (["ENOTDIR", "EACCES"].includes((error as NodeJS.ErrnoException).code ?? "")) return "missing";
    throw error;
  }
}

/** The system's own `realpath` cannot serve alone: it fails on a dangling link and on a file yet to be written. */
function followPosix(path: string): string {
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
    const kind = next === undefined ? "missing" : kindOf(next);
    if (kind !== "link") {
      (kind === "missing" ? missing : found).push(segment);
      continue;
    }
    if (++links > MOST_LINKS) throw new Error("The path has a loop of symbolic links.");
    const target = readlinkSync(next as string);
    if (target.startsWith("/")) found.length = 0;
    ahead.push(...target.split("/").reverse());
  }
  // Only the system knows a name's true letter case.
  const existing = found.length > 0 ? realpathSync.native(`/${found.join("/")}`) : "";
  return [existing, ...missing].join("/") || "/";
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
export function realPath(path: string, start: string, windows: boolean = process.platform === "win32"): string | null {
  try {
    return windows ? realWindowsPath(path, start) : followPosix(path.startsWith("/") ? path : `${start}/${path}`);
  } catch {
    return null;
  }
}
