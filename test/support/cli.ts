import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { ABSENT } from "./absent.js";

export const projectPath = (path = "") => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const AHC = projectPath("dist/ahc.cjs");

/** Runs the built command. `options` are those of `spawnSync`, such as `input`, `cwd` and `env`. */
export function ahc(args, options = {}) {
  const result = spawnSync(process.execPath, [AHC, ...args], { encoding: "utf8", maxBuffer: 2 ** 28, ...options });
  if (result.stderr?.includes(ABSENT)) throw new Error(String(result.stderr));
  return result;
}

/** A folder that holds `files` until the current test ends. */
export function scratchFolder(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "ahc-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
