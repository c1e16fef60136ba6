import type { Folders, PathRecord } from "./records.js";

const REFUSED = /[\\\p{Cc}]|^[a-z][a-z0-9+.-]*:|^~[^/]|^$/iu;

/**
 * Unicode's composed form, NFC: macOS takes `é` and `e` with an accent after it for one name. Normalising takes
 * quadratic time on a run of accents, so it goes by pieces that are longer than any file's name.
 */
export function composed(text: string): string {
  return /[^ -~]/.test(text) ? text.replace(/[^/]{1,1024}/gu, (name) => name.normalize()) : text;
}

function fold(path: string, start: readonly string[]): string[] {
  const segments = [...start];
  const text = composed(path);
  // `split` is slow on a text that was just put together.
  for (let from = 0, end = 0; from <= text.length; from = end + 1) {
    end = text.indexOf("/", from);
    if (end < 0) end = text.length;
    const segment = text.slice(from, end);
    if (segment === "..") segments.pop();
    else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return segments;
}

type Segments = readonly string[] | null;

/** Gives the reader of one of the host's folders. Every path of a call starts from the same, so it keeps the last. */
function folderReader(): (folder: unknown) => Segments {
  let last: unknown;
  let segments: Segments = null;
  return (folder) => {
    if (folder === last) return segments;
    last = folder;
    const known = typeof folder === "string" && folder.startsWith("/") && !REFUSED.test(folder);
    segments = known ? fold(folder.toWellFormed(), []) : null;
    return segments;
  };
}

const readCwd = /* @__PURE__ */ folderReader();
const readHome = /* @__PURE__ */ folderReader();
const readProject = /* @__PURE__ */ folderReader();

function resolve(text: string, start: Segments, folders: Folders | undefined): Segments {
  if (text.startsWith("/")) return fold(text, []);
  if (!text.startsWith("~")) return start && fold(text, start);
  const home = readHome(folders?.home);
  return home && fold(text.slice(1), home);
}

/** The segments from `first` on, each after a slash. */
function joined(segments: readonly string[], first: number): string {
  let path = "";
  for (let index = first; index < segments.length; index++) path += `/${segments[index]}`;
  return path;
}

function relativeTo(start: readonly string[], segments: readonly string[]): string {
  let shared = 0;
  while (shared < start.length && start[shared] === segments[shared]) shared++;
  return ("/..".repeat(start.length - shared) + joined(segments, shared)).slice(1) || ".";
}

/** The `base` of a path that starts at the project, or without one at the working folder. It is no path itself. */
export const PROJECT_BASE = "project:";

/**
 * A relative path starts at `base`, else at `folders.cwd`, and `relative` at `base`, else at the project. `base` may
 * itself be relative, or start with `~`.
 */
export function parsePath(text: string, folders: Folders | undefined, base?: string): PathRecord | null {
  if (REFUSED.test(text)) return null;
  const cwd = readCwd(folders?.cwd);
  const start =
    base === undefined || base === PROJECT_BASE ? (readProject(folders?.project) ?? cwd) : resolve(base, cwd, folders);
  const segments = resolve(text, base === undefined ? cwd : start, folders);
  if (segments === null) return null;
  const absolute = joined(segments, 0) || "/";
  return {
    text: absolute,
    relative: start ? relativeTo(start, segments) : absolute,
    folder: segments.length > 0 ? `${absolute}/` : absolute,
  };
}
