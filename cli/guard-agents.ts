// `ahc init` for coding agents.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { packageFolder } from "../compiler/package-folder.js";
import type { Agent } from "../integrations/agents/agent.js";
import { AGENTS } from "../integrations/agents/index.js";
import { type HookOptions, hookCommand } from "../integrations/install/command.js";
import { installProgram } from "../integrations/install/program.js";
import { withHook } from "../integrations/install/settings.js";
import { MANIFEST_NAME, userManifest } from "../integrations/local/places.js";
import { explaining } from "../ir/attempt.js";
import { codingManifest } from "../toolchain/init/starter.js";
import { writeAndSay } from "./files.js";
import { readPolicy, readText } from "./manifest.js";

type Change = readonly [file: string, text: string];

const readOrEmpty = (file: string): string => (existsSync(file) ? readText(file) : "");

function settingsOf(name: string, options: HookOptions): Change[] {
  const { projectFiles, userFile, format } = (AGENTS.get(name) as Agent).setup;
  const files = options.user ? [userFile({ home: homedir(), env: process.env })] : projectFiles.map(({ path }) => path);
  const command = hookCommand(name, options);
  return files.map((file) => {
    const edit = (): string =>
      "source" in format ? format.source(command) : withHook(readOrEmpty(file), format, command);
    return [file, explaining(`cannot add the hook to ${file}, so nothing was changed`, edit)];
  });
}

/** A `.local.` file also holds one person's own settings, which are not for the repository. */
function ignoring(changes: readonly Change[]): Change[] {
  const text = readOrEmpty(".gitignore");
  const known = text.split("\n").map((line) => line.trim().replace(/^\//, ""));
  const added = changes.map(([file]) => file).filter((file) => file.includes(".local.") && !known.includes(file));
  const lines = [...(text === "" || text.endsWith("\n") ? [] : [""]), ...added, ""];
  return added.length > 0 ? [[".gitignore", text + lines.join(text.includes("\r\n") ? "\r\n" : "\n")]] : [];
}

export function guardAgents(names: readonly string[], options: HookOptions & { readonly force?: boolean }): void {
  const settings = names.flatMap((name) => settingsOf(name, options));
  const manifest = options.user ? userManifest(homedir(), process.env) : MANIFEST_NAME;
  const kept = existsSync(manifest) && !options.force ? readPolicy(manifest) : undefined;
  installProgram(packageFolder(), homedir());
  if (!kept) writeAndSay(manifest, codingManifest(manifest));
  else if (kept.tools.some(({ name }) => name === "Bash")) console.log(`Kept ${manifest}.`);
  else console.log(`Kept ${manifest}. It denies a coding agent's tools until you add to it: include: [coding]`);
  for (const [file, text] of [...(options.user ? [] : ignoring(settings)), ...settings]) {
    if (readOrEmpty(file) !== text) writeAndSay(file, text);
  }
  for (const { title, setup } of names.map((name) => AGENTS.get(name) as Agent)) {
    const where = options.user ? "in every project" : "in this folder";
    console.log(`The hook ${options.observe ? "observes" : "guards"} ${title} ${where} from its next session.`);
    const advice = setup.advice?.always ?? (options.user ? undefined : setup.advice?.inProject);
    if (advice) console.log(advice);
  }
  if (options.observe) console.log("Nothing is enforced until you run this again without --observe.");
}
