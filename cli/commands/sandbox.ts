import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants, homedir } from "node:os";
import { environmentWithoutSecrets } from "../../integrations/local/environment.js";
import { findProject } from "../../integrations/local/project.js";
import { confine } from "../../integrations/sandbox/index.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { installationOf } from "../hosting.js";
import { readPolicy } from "../manifest.js";

const OPTIONS = [option("--state <folder>", "a state folder of your own, to close as the default ones are")];

/** Its exit code, as a shell gives it. */
async function runToEnd([program, ...args]: readonly [string, ...string[]]): Promise<number> {
  const child = spawn(program, args, { stdio: "inherit", env: environmentWithoutSecrets() });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
  const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
  return code ?? 128 + constants.signals[signal];
}

async function sandbox(words: string[], { state }: ValuesOf<typeof OPTIONS>): Promise<void> {
  // The parser of options does not say where `--` stood.
  const command = process.argv.includes("--") ? process.argv.slice(process.argv.indexOf("--") + 1) : [];
  if (command.length === 0 || words.length > command.length + 1)
    throw new Error("write: ahc sandbox [MANIFEST] -- COMMAND...");
  const manifest = words.length > command.length ? words[0] : findProject(process.cwd(), homedir()).manifest;
  if (manifest === undefined) throw new Error("there is no ahc.yaml here or above. Name a manifest before --");
  const policy = readPolicy(manifest);
  const confined = await confine(command, policy.sandbox ?? {}, { ...installationOf(manifest, { state }), policy });
  try {
    process.exitCode = await runToEnd(confined.command);
  } finally {
    await confined.close();
  }
}

export const command = defineCommand("sandbox", OPTIONS)
  .description("Run a command that can write and reach only what the manifest's `sandbox` section lists.")
  .usage("[options] [manifest] -- command...")
  .argument("[words...]", "a manifest, by default the nearest ahc.yaml, then -- and the command")
  .action(sandbox);
