import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";

/** A bundle's name holds its digest, so no cache outlives its code. Another Node goes without one. */
export function codeCacheOf(filename: string): string {
  return `${filename}.${process.version}-${process.platform}-${process.arch}`;
}

/** Runs a bundle that is a function of `require` and `__filename`, from the code cache that the build made for it. */
export function runPrecompiled(filename: string): Script {
  const cachedData = existsSync(codeCacheOf(filename)) ? readFileSync(codeCacheOf(filename)) : undefined;
  // The cache keeps this name. Even a `basename` would bring the whole path with it, as V8 shares their characters.
  const script = new Script(readFileSync(filename, "utf8"), { filename: "precompiled.js", cachedData });
  script.runInThisContext()(createRequire(filename), filename);
  return script;
}
