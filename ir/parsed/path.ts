import type { Folders, PathRecord } from "./records.js";

const REFUSED = /[\\\p{Cc}]|^[a-z][a-z0-9+.-]*:|^~[^/]|^$/iu;

function fold(path: string, start: readonly string[]): string[] {
  const segments = [...start];
  for (const segment of path.split("/")) {
    if (segment === "..") segments.pop();
    else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return segments;
}

function absoluteSegments(folder: unknown): string[] | null {
  const known = typeof folder === "string" && folder.startsWith("/") && !REFUSED.test(folder);
  return known ? fold(folder.toWellFormed(), []) : null;
}

function resolve(text: string, start: string[] | null, folders: Folders | undefined): string[] | null {
  if (text.startsWith("/")) return fold(text, []);
  if (!text.startsWith("~")) return start && fold(text, start);
  const home = absoluteSegments(folders?.home);
  return home && fold(text.slice(1), home);
}

function relativeTo(start: readonly string[], segments: readonly string[]): string {
  let shared = 0;
  while (shared < start.length && start[shared] === segments[shared]) shared++;
  return [...start.slice(shared).fill(".."), ...segments.slice(shared)].join("/") || ".";
}

/** A relative path starts at `base`, else at `folders.cwd`. `base` may itself be relative, or start with `~`. */
export function parsePath(text: string, folders: Folders | undefined, base?: string): PathRecord | null {
  if (REFUSED.test(text)) return null;
  const cwd = absoluteSegments(folders?.cwd);
  const start = base === undefined ? cwd : resolve(base, cwd, folders);
  const segments = resolve(text, start, folders);
  if (segments === null) return null;
  const absolute = `/${segments.join("/")}`;
  return {
    text: absolute,
    relative: start ? relativeTo(start, segments) : absolute,
    folder: segments.length > 0 ? `${absolute}/` : absolute,
  };
}
