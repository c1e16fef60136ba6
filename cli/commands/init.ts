import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import { AGENTS } from "../../integrations/agents/index.js";
import { starterManifest } from "../../toolchain/init/starter.js";
import { Failure } from "../failure.js";
import { writeAndSay } from "../files.js";

interface Options {
  readonly fromTools?: string;
  readonly fromMcp?: boolean;
  readonly user?: boolean;
  readonly observe?: boolean;
  readonly timeout: string;
  readonly force?: boolean;
}

const MANIFEST = "ahc.yaml";

const agentOption = (name: string): Option =>
  new Option(`--${name}`, `guard ${AGENTS.get(name)?.title} with the coding pack`).conflicts(["fromTools", "fromMcp"]);

async function init(server: string[], options: Options): Promise<void> {
  if (server.length > 0 !== Boolean(options.fromMcp)) {
    throw new Failure("a server's command goes with --from-mcp, as in: ahc init --from-mcp -- npx my-server");
  }
  const agents = [...AGENTS.keys()].filter((name) => agentOption(name).attributeName() in options);
  if (agents.length > 0) return (await import("../guard-agents.js")).guardAgents(agents, options);
  if (options.user || options.observe)
    throw new Failure("--user and --observe go with an agent, such as --claude-code");
  if (existsSync(MANIFEST) && !options.force) throw new Failure(`${MANIFEST} exists. To replace it, add --force`);
  if (options.fromTools === undefined && !options.fromMcp) return writeAndSay(MANIFEST, starterManifest(MANIFEST));
  return (await import("../draft-from-tools.js")).draftFromTools(MANIFEST, server, options);
}

export function register(program: Command): void {
  const command = program
    .command("init")
    .description(`Write ${MANIFEST} in the working folder.`)
    .argument("[server...]", "with --from-mcp, after --: the command that starts the server")
    .addOption(new Option("--from-tools <file>", "draft it from a list of tools, OpenAPI or .mcp.json"))
    .addOption(new Option("--from-mcp", "draft it from the tools of an MCP server").conflicts("fromTools"))
    .option("--timeout <seconds>", "how long the server has to list its tools", "60")
    .option("--yes", "start the servers that the file configures without asking")
    .option("--wrap", "edit that file, to put the proxy before each server")
    .option("--force", `replace ${MANIFEST} if it exists`)
    .action(init);
  for (const name of AGENTS.keys()) command.addOption(agentOption(name));
  command
    .option("--user", "with an agent: guard it in every project, by a manifest of your own")
    .option("--observe", "with an agent: log what would be stopped, and enforce nothing");
}
