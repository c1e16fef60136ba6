import { existsSync } from "node:fs";
import type { Option } from "commander";
import { AGENTS } from "../../integrations/agents/index.js";
import { MANIFEST_NAME } from "../../integrations/local/places.js";
import { starterManifest } from "../../toolchain/init/starter.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { writeAndSay } from "../files.js";
import { seconds } from "../options.js";

const OPTIONS = [
  option("--from-tools <file>", "draft it from a list of tools, OpenAPI or .mcp.json"),
  option("--from-mcp", "draft it from the tools of an MCP server").conflicts("fromTools"),
  option("--timeout <seconds>", "how long the server has to list its tools", seconds, 60),
  option("--yes", "start the servers that the file configures without asking"),
  option("--wrap", "edit that file, to put the proxy before each server"),
  option("--force", `replace ${MANIFEST_NAME} if it exists`),
  option("--user", "with an agent: guard it in every project, by a manifest of your own"),
  option("--observe", "with an agent: log what would be stopped, and enforce nothing"),
];
type Options = ValuesOf<typeof OPTIONS>;

const agentOption = (name: string): Option =>
  option(`--${name}`, `guard ${AGENTS.get(name)?.title} with the coding pack`).conflicts(["fromTools", "fromMcp"]);

async function init(server: string[], options: Options): Promise<void> {
  if (server.length > 0 !== Boolean(options.fromMcp)) {
    throw new Error("a server's command goes with --from-mcp, as in: ahc init --from-mcp -- npx my-server");
  }
  const agents = [...AGENTS.keys()].filter((name) => agentOption(name).attributeName() in options);
  if (agents.length > 0) return (await import("../guard-agents.js")).guardAgents(agents, options);
  if (options.user || options.observe) throw new Error("--user and --observe go with an agent, such as --claude-code");
  if (existsSync(MANIFEST_NAME) && !options.force)
    throw new Error(`${MANIFEST_NAME} exists. To replace it, add --force`);
  if (options.fromTools === undefined && !options.fromMcp)
    return writeAndSay(MANIFEST_NAME, starterManifest(MANIFEST_NAME));
  return (await import("../draft-from-tools.js")).draftFromTools(MANIFEST_NAME, server, options);
}

export const command = defineCommand("init", [...OPTIONS, ...[...AGENTS.keys()].map(agentOption)])
  .description(`Write ${MANIFEST_NAME} in the working folder.`)
  .argument("[server...]", "with --from-mcp, after --: the command that starts the server")
  .action(init);
