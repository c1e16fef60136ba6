import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import { packageFolder } from "../../compiler/package-folder.js";
import {
  hookCommand,
  ignoreState,
  mergeSettings,
  SETTINGS_FILE,
} from "../../integrations/agents/claude-code-install.js";
import { codingManifest, starterManifest } from "../../toolchain/init/starter.js";
import { Failure } from "../failure.js";
import { writeWhole } from "../files.js";
import { readPolicy, readText } from "../manifest.js";

interface Options {
  readonly fromTools?: string;
  readonly fromMcp?: boolean;
  readonly claudeCode?: boolean;
  readonly timeout: string;
  readonly force?: boolean;
}

const MANIFEST = "ahc.yaml";

const readOrEmpty = (file: string): string => (existsSync(file) ? readText(file) : "");

function write(file: string, text: string): void {
  const exists = existsSync(file);
  if (exists && readText(file) === text) return;
  writeWhole(file, text);
  console.log(`${exists ? "Updated" : "Wrote"} ${file}.`);
}

function setUpClaudeCode(keepsManifest: boolean): void {
  let settings: string;
  try {
    settings = mergeSettings(readOrEmpty(SETTINGS_FILE), hookCommand(process.cwd(), packageFolder()));
  } catch (error) {
    throw new Failure(`cannot add the hook to ${SETTINGS_FILE}, so nothing was changed: ${(error as Error).message}`);
  }
  if (!keepsManifest) write(MANIFEST, codingManifest(MANIFEST));
  else if (readPolicy(MANIFEST).tools.some(({ name }) => name === "Bash")) console.log(`Kept ${MANIFEST}.`);
  else console.log(`Kept ${MANIFEST}. It denies Claude Code's tools until you add to it: include: [coding]`);
  write(".gitignore", ignoreState(readOrEmpty(".gitignore")));
  write(SETTINGS_FILE, settings);
  console.log("The hook guards Claude Code in this folder from its next session.");
  if (packageFolder().includes("_npx")) {
    console.error("The hook runs from npx's cache, which may be cleared. Install ahc-policy, and run this again.");
  }
}

async function init(server: string[], options: Options): Promise<void> {
  if (server.length > 0 !== Boolean(options.fromMcp)) {
    throw new Failure("a server's command goes with --from-mcp, as in: ahc init --from-mcp -- npx my-server");
  }
  const keepsManifest = existsSync(MANIFEST) && !options.force;
  if (options.claudeCode) return setUpClaudeCode(keepsManifest);
  if (keepsManifest) throw new Failure(`${MANIFEST} exists. To replace it, add --force`);
  if (options.fromTools === undefined && !options.fromMcp) return write(MANIFEST, starterManifest(MANIFEST));
  return (await import("../draft-from-tools.js")).draftFromTools(MANIFEST, server, options);
}

export function register(program: Command): void {
  program
    .command("init")
    .description(`Write ${MANIFEST} in the working folder.`)
    .argument("[server...]", "with --from-mcp, after --: the command that starts the server")
    .addOption(new Option("--from-tools <file>", "draft it from a list of tools, OpenAPI or .mcp.json"))
    .addOption(new Option("--from-mcp", "draft it from the tools of an MCP server").conflicts("fromTools"))
    .addOption(
      new Option("--claude-code", "guard Claude Code with the coding pack").conflicts(["fromTools", "fromMcp"]),
    )
    .option("--timeout <seconds>", "how long the server has to list its tools", "60")
    .option("--yes", "start the servers that the file configures without asking")
    .option("--wrap", "edit that file, to put the proxy before each server")
    .option("--force", `replace ${MANIFEST} if it exists`)
    .action(init);
}
