import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { loadEngine } from "../../backends/index.js";
import type { EngineName } from "../../backends/names.js";
import { packageFolder } from "../../compiler/package-folder.js";
import { shellWord } from "../../integrations/local/shell-word.js";
import type { ServerTarget } from "../../integrations/mcp/connect.js";
import { protectedEngine } from "../../integrations/mcp/engine.js";
import { MCP_PACKAGES } from "../../integrations/mcp/packages.js";
import { checkAgainstPolicy, parseContext, parseHeaders, parseSettings } from "../../integrations/mcp/settings.js";
import { sourcesOf } from "../../integrations/protection/manifest.js";
import type { Installation } from "../../integrations/protection/own-files.js";
import { type Confined, confine } from "../../integrations/sandbox/index.js";
import type { Policy } from "../../ir/policy.js";
import { registryOf } from "../../programs/registry/places.js";
import { Registry } from "../../programs/registry/registry.js";
import { createRuntime } from "../../programs/runtime.js";
import { IDLE_SECONDS, type SessionOptions } from "../../runtime/index.js";
import { loadOptional } from "../../runtime/optional.js";
import { EXIT_FINDING, Failure } from "../failure.js";
import { readPolicy, readText } from "../manifest.js";
import { backendOption, wholeNumber } from "../options.js";
import { openFacilities, proxyState, type StateOptions, withStateOptions } from "../state.js";

interface Options extends StateOptions {
  readonly backend: EngineName;
  readonly url?: string;
  readonly header?: string[];
  readonly headerEnv?: string[];
  readonly config?: string;
  readonly vouch?: string[];
  readonly context?: string[];
  readonly actor?: string;
  readonly trust?: string;
  readonly user?: string;
  readonly session?: string;
  readonly prefix?: string;
  readonly sandbox?: boolean;
  readonly codeMode?: boolean;
  readonly programTimeout?: number;
}

function targetOf(command: string[], { url, header = [], headerEnv = [], sandbox }: Options): ServerTarget {
  if (command.length > 0 === (url !== undefined)) throw new Failure("name one server: -- COMMAND..., or --url URL");
  if (url === undefined) {
    if (header.length + headerEnv.length > 0) throw new Failure("headers go with --url");
    return { command };
  }
  if (sandbox) throw new Failure("--sandbox confines a command, and cannot confine a server at --url");
  if (!/^https?:/i.test(url) || !URL.canParse(url)) throw new Failure("--url takes an http or https address");
  return { url: new URL(url), headers: parseHeaders(header, headerEnv) };
}

function sessionOptions(options: Options, policy: Policy): SessionOptions {
  const file = options.config === undefined ? {} : parseSettings(readText(options.config), options.config);
  const opening = {
    id: options.session,
    idleSeconds: IDLE_SECONDS,
    prompt: [...(file.vouched ?? []), ...(options.vouch ?? [])].join("\n"),
    context: { ...file.context, ...parseContext(options.context ?? [], policy) },
    actor: options.actor ?? file.actor,
    trust: options.trust ?? file.trust,
    user: options.user ?? file.user,
  };
  checkAgainstPolicy(opening, policy);
  return opening;
}

function ownFiles(manifest: string, state: string, { config, audit }: Options): Installation {
  const sources = sourcesOf(manifest, readText(manifest)).map(({ name }) => name);
  const manifests = config ? [resolve(config), ...sources] : sources;
  return { manifests, state, audit: audit && resolve(audit), program: packageFolder(), env: process.env };
}

async function proxy(manifest: string, command: string[], options: Options): Promise<void> {
  const target = targetOf(command, options);
  const policy = readPolicy(manifest, "command" in target);
  const opening = sessionOptions(options, policy);
  const loading = loadOptional("The proxy", MCP_PACKAGES, () => import("../../integrations/mcp/proxy.js"));
  const [{ runProxy }, loaded] = await Promise.all([loading, loadEngine(policy, options.backend)]);
  const state = resolve(options.state || proxyState());
  // The address of Redis may hold a password, and the model reads this.
  const where = options.redis ? "--redis URL" : `--state ${shellWord(state)}`;
  const folder = (name: string): string | undefined => opening.context?.[name]?.toString();
  const folders = "command" in target ? { cwd: folder("cwd"), home: folder("home") } : undefined;
  const engine = folders ? protectedEngine(loaded, policy, ownFiles(manifest, state, options), folders) : loaded;

  const runtime = createRuntime({
    policy,
    engine,
    ...(await openFacilities({ ...options, state })),
  });
  let confined: Confined | undefined;
  try {
    if (options.sandbox)
      confined = await confine(command, policy.sandbox ?? {}, { ...ownFiles(manifest, state, options), policy });
    const session = await runtime.open(opening);
    try {
      await runProxy({
        runtime,
        session,
        target: confined ? { command: confined.command } : target,
        prefix: options.prefix ?? "",
        folders,
        codeMode: options.codeMode,
        programSeconds: options.programTimeout,
        registry: new Registry(registryOf(manifest, policy)),
        context: opening.context,
        approvalCommand: (approval) => `ahc approvals approve ${approval} ${where}`,
        warn: (error) => console.error(`ahc: ${error.message}`),
      });
    } catch (error) {
      throw new Failure((error as Error).message, EXIT_FINDING);
    } finally {
      // Nobody can come back to a session that has no name.
      if (options.session === undefined) await session.end();
    }
  } finally {
    await confined?.close();
    await runtime.close();
  }
}

export function register(program: Command): void {
  const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  const command = program
    .command("proxy")
    .description("Guard an MCP server: stand between it and a client that speaks on standard input and output.")
    .argument("<manifest>")
    .argument("[command...]", "the server's command, after --")
    .option("--url <url>", "a Streamable HTTP or HTTP+SSE server, in place of a command")
    .option("--header <name: value>", "a header for it (repeatable)", repeated)
    .option("--header-env <name=variable>", "a header whose value is in the environment (repeatable)", repeated)
    .option("--vouch <value>", "a value that counts as the user's own words (repeatable)", repeated)
    .option("--context <name=value>", "a fact of the manifest's context (repeatable)", repeated)
    .option("--actor <name>", "who calls")
    .option("--trust <level>", "the caller's level")
    .option("--user <name>", "the person for whom the agent acts, who cannot approve as an approver")
    .option("--config <file>", "YAML or JSON with vouched, context, actor, trust and user")
    .addOption(
      new Option("--session <id>", "a session to share with other proxies, or to go on with").env("AHC_SESSION"),
    )
    .option("--sandbox", "confine the server as the manifest's `sandbox` section says")
    .option("--prefix <text>", "what stands before this server's tool names in the manifest")
    .option("--code-mode", "offer one tool that runs a program, in place of the server's tools")
    .option("--program-timeout <seconds>", "for a program and its calls (default: 30)", wholeNumber(1, 86_400))
    .addOption(backendOption());
  withStateOptions(command).action(proxy);
}
