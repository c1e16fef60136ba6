import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { projectPath } from "../support/cli.js";

/** Without what `npm test` tells its children about this project, which would point a nested npm at it. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local_prefix)/i.test(name)),
);

async function run(cwd, command, ...words) {
  const shell = command === "npm" && process.platform === "win32";
  return (await promisify(execFile)(command, words, { cwd, env, shell, maxBuffer: 2 ** 26 })).stdout;
}

/** A repository of the working tree as it is now, so that nothing here touches the project's own dist/. */
export async function scratchRepository(folder) {
  const names = readdirSync(projectPath()).filter((name) => ![".git", "dist", "node_modules"].includes(name));
  for (const name of names) cpSync(projectPath(name), join(folder, name), { recursive: true });
  const settings = ["user.name=test", "user.email=test@example.test", "commit.gpgsign=false"];
  await run(folder, "git", "init", "--quiet");
  await run(folder, "git", "add", "--all");
  await run(folder, "git", ...settings.flatMap((each) => ["-c", each]), "commit", "--no-verify", "-qm", "Test");
  return `git+${pathToFileURL(folder)}`;
}

/** Runs `npm pack` in a copy of the project whose dist/ holds a chunk of an earlier build. */
export async function pack(folder) {
  symlinkSync(projectPath("node_modules"), join(folder, "node_modules"), "junction");
  mkdirSync(join(folder, "dist/chunks"), { recursive: true });
  writeFileSync(join(folder, "dist/chunks/stale.js"), "");
  return join(folder, (await run(folder, "npm", "pack", "--silent")).trim());
}

/** Installs a tarball or a git URL in a new, empty project. */
export async function install(source, folder) {
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), '{"private": true, "type": "module"}');
  await run(folder, "npm", "install", "--prefer-offline", "--no-audit", source);
}

export function filesIn(folder) {
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  return paths.filter((path) => statSync(path).isFile()).sort();
}
