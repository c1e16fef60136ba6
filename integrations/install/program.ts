// Agents run a copy of the hook in the user's home, since a worktree has no node_modules and the agent may remove them.

import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, renameSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { INSTALLED_FOLDER } from "../local/places.js";
import { foldersUpFrom } from "../local/project.js";

/** Nothing in a library that is needed to run it here: its sources, its types, and binaries for other systems. */
const UNUSED = new RegExp(
  String.raw`^node_modules$|\.(?:[cm]?ts|map|c|h|cpp)$|^prebuilds[\\/](?!${process.platform}-.*${process.arch})`,
);

const readJson = <Value>(file: string): Value => JSON.parse(readFileSync(file, "utf8"));

/** Each gets its own dependencies below it, so no two versions meet. An optional one that is not installed is left out. */
function copyLibraries(names: readonly string[], user: string, copy: string, above: readonly string[] = []): void {
  for (const name of names) {
    const found = foldersUpFrom(user)
      .map((folder) => join(folder, "node_modules", name))
      .find(existsSync);
    const source = found && realpathSync(found);
    if (!source || above.includes(source)) continue;
    const target = join(copy, "node_modules", name);
    cpSync(source, target, {
      recursive: true,
      dereference: true,
      filter: (path) => !UNUSED.test(relative(source, path)),
    });
    const { dependencies = {} } = readJson<{ dependencies?: object }>(join(source, "package.json"));
    copyLibraries(Object.keys(dependencies), source, target, [...above, source]);
  }
}

/** Copies the hook from the package in `source`. One that is there is replaced only once the new one is whole. */
export function installProgram(source: string, home: string): void {
  const folder = join(home, INSTALLED_FOLDER);
  const { files, libraries } = readJson<Record<"files" | "libraries", string[]>>(join(source, "dist", "hook.json"));
  mkdirSync(dirname(folder), { recursive: true });
  const scratch = mkdtempSync(`${folder}-`);
  try {
    const copy = join(scratch, "new");
    for (const path of ["package.json", "manifests/packs", "dist/ahc.cjs", ...files]) {
      cpSync(join(source, path), join(copy, path), { recursive: true, dereference: true });
    }
    copyLibraries(libraries, source, copy);
    if (existsSync(folder)) renameSync(folder, join(scratch, "old"));
    renameSync(copy, folder);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
