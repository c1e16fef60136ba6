import { existsSync, lstatSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { MANIFEST_NAME } from "./places.js";

export interface Project {
  readonly root: string;
  readonly manifest?: string;
}

/** The folder, and then each one above it. */
export function foldersUpFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}

/** A link that leads nowhere counts: to pass over it would put another manifest in its place. */
const isThere = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

/** The repository's own checkout, if the folder is a worktree of it. */
function mainCheckoutOf(folder: string): string | undefined {
  const file = join(folder, ".git");
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
  const main = /^gitdir: (.*)[\\/]\.git[\\/]worktrees[\\/]/.exec(readFileSync(file, "utf8"))?.[1];
  return main && resolve(folder, main);
}

/**
 * The project of a session that starts in this folder: that of the nearest `ahc.yaml`, unless a manifest is `named`.
 * A worktree is a project of its own, and without a manifest has that of its main checkout.
 */
export function findProject(start: string, home: string, named?: string): Project {
  // A path of another system cannot be searched.
  const above = isAbsolute(start) ? foldersUpFrom(resolve(start)).filter((folder) => existsSync(`${folder}/`)) : [];
  const mains = above.map(mainCheckoutOf);
  const candidates = above.flatMap((folder, index) => [folder, mains[index] ?? []].flat());
  const manifest = named ?? candidates.map((folder) => join(folder, MANIFEST_NAME)).find(isThere);
  const holder = manifest && basename(manifest) === MANIFEST_NAME ? dirname(manifest) : undefined;
  const homeAndAbove = foldersUpFrom(resolve(home));
  const inside = above.filter((folder) => !homeAndAbove.includes(folder));
  const root =
    inside.find((folder, index) => folder === holder || mains[index]) ??
    inside.find((folder) => isThere(join(folder, ".git")));
  return { root: root ?? start, manifest };
}
