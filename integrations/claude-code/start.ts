import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { generateProgram } from "../../backends/typescript/program.js";
import { compileFile } from "../../compiler/index.js";
import { packageFolder } from "../../compiler/package-folder.js";
import { readFiles } from "../../compiler/read/includes.js";
import { answerEvent } from "./answer.js";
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

async function run(words: readonly string[]): Promise<void> {
  const { manifest, state } = readArguments(words);
  const event = parseEvent(readStandardInput());
  if (!event) return;
  const policy = compileFile(manifest);
  const { files } = readFiles({ name: manifest, text: readFileSync(manifest, "utf8") }, () => {});
  const answer = await answerEvent(event, {
    policy,
    loadProgram: () => new Function("library", `"use strict";\n${generateProgram(policy).code.text}\nreturn decide;`),
    files: { manifests: files.map(({ file }) => file.name), state, installation: packageFolder() },
  });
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
