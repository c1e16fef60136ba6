// The hook's entry point, bundled as CommonJS. It stays small, as it alone is compiled on every call.

import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { loadKey } from "../../runtime/key.js";
import { type Compiled, cachedPolicy } from "./cache/policy.js";
import { Scripts } from "./cache/scripts.js";
import { SignedCache } from "./cache/signed.js";
import { parseEvent, readStandardInput } from "./event.js";

/** Claude Code lets a call through on any other exit code. */
const EXIT_BLOCK = 2;

function block(error: unknown): never {
  try {
    writeFileSync(2, `ahc hook: ${error instanceof Error ? error.message : String(error)}\n`);
  } finally {
    process.exit(EXIT_BLOCK);
  }
}

function readArguments(words: readonly string[]): { manifest: string; state: string } {
  const rest = words.flatMap((word) => (word.startsWith("--state=") ? ["--state", word.slice(8)] : word));
  const state = rest.includes("--state") ? rest.splice(rest.indexOf("--state"), 2)[1] : process.env.AHC_STATE;
  const [manifest] = rest;
  if (!manifest || !state || rest.length > 1) throw new Error("usage: ahc hook <manifest> --state <folder>");
  return { manifest: resolve(manifest), state: resolve(state) };
}

async function compile(file: string): Promise<Compiled> {
  const module: typeof import("./cache/compile.js") = await import(pathToFileURL(join(__dirname, "compile.js")).href);
  return module.compileForHook(file);
}

/** Gives `require` for the other parts of the bundle, each of which is a function of it and `module`. */
function partLoader(scripts: Scripts): (name: string) => unknown {
  const parts = new Map<string, { exports?: unknown }>();
  return function load(name: string): unknown {
    if (name.startsWith("node:")) return require(name);
    if (!parts.has(name)) {
      const module = {};
      const define = scripts.run(name, readFileSync(join(__dirname, `${name}.js`))) as CallableFunction;
      define(load, module);
      parts.set(name, module);
    }
    return parts.get(name)?.exports;
  };
}

async function run(words: readonly string[]): Promise<void> {
  const { manifest, state } = readArguments(words);
  const event = parseEvent(readStandardInput());
  if (!event) return;
  const cache = new SignedCache(join(state, "cache"), loadKey("sign"));
  const { sources, policy, program } = await cachedPolicy(manifest, cache, compile);
  const scripts = new Scripts(cache, event.kind === "call" && "command" in event.args ? "command" : event.kind);
  const { answerEvent } = partLoader(scripts)("answer") as typeof import("./answer.js");
  const answer = await answerEvent(event, {
    policy,
    loadProgram: () => scripts.run("program", program),
    files: { manifests: sources.map(({ path }) => path), state, installation: resolve(__dirname, "..", "..") },
  });
  scripts.save();
  if (answer) writeFileSync(1, answer);
}

/** Answers the event on standard input, and ends the process. Whatever goes wrong blocks the call. */
export function runHook(words: readonly string[]): void {
  // This also holds if the process runs out of things to wait for.
  process.exitCode = EXIT_BLOCK;
  process.on("uncaughtException", block).on("unhandledRejection", block);
  // Node reports an unhandled rejection only when no promise is left to settle, so the exit waits a turn.
  run(words).then(() => setImmediate(process.exit, 0), block);
}
