import { resolve } from "node:path";
import { loadEngine } from "../../backends/index.js";
import type { ServerTarget } from "../../integrations/mcp/connect.js";
import { protectedEngine } from "../../integrations/mcp/engine.js";
import { Handover } from "../../integrations/mcp/handover.js";
import { MCP_PACKAGES } from "../../integrations/mcp/packages.js";
import { checkAgainstPolicy, parseContext, parseHeaders, parseSettings } from "../../integrations/mcp/settings.js";
import type { Installation } from "../../integrations/protection/own-files.js";
import { type Confined, confine } from "../../integrations/sandbox/index.js";
import type { Policy } from "../../ir/policy.js";
import { registryOf } from "../../programs/registry/places.js";
import { Registry } from "../../programs/registry/registry.js";
import { createRuntime } from "../../programs/runtime.js";
import { IDLE_SECONDS, type SessionOptions } from "../../runtime/index.js";
import { loadOptional } from "../../runtime/optional.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { FindingError } from "../failure.js";
import { type HostOptions, installationOf, withHostOptions } from "../hosting.js";
import { readPolicy, readText } from "../manifest.js";
import { repeated, wholeNumber } from "../options.js";
import { openFacilities, proxyState } from "../state.js";

const OPTIONS = [
  option("--url <url>", "a Streamable HTTP or HTTP+SSE server, in place of a command"),
  option("--header <name: value>", "a header for it (repeatable)", repeated),
  option("--header-env <name=variable>", "a header whose value is in the environment (repeatable)", repeated),
  option("--vouch <value>", "a value that counts as the user's own words (repeatable)", repeated),
  option("--config <file>", "YAML or JSON with vouched, context, actor, trust and user"),
  option("--session <id>", "a session to share with other proxies, or to go on with").env("AHC_SESSION"),
  option("--sandbox", "confine the server as the manifest's `sandbox` section says"),
  option("--prefix <text>", "what stands before this server's tool names in the manifest"),
  option("--code-mode", "offer one tool that runs a program, in place of the server's tools"),
  option("--program-timeout <seconds>", "for a program and its calls (default: 30)", wholeNumber(1, 86_400)),
];
type Options = ValuesOf<typeof OPTIONS> & HostOptions;

function targetOf(command: string[], { url, header = [], headerEnv = [], sandbox }: Options): ServerTarget {
  if (command.length > 0 === (url !== undefined)) throw new Error("name one server: -- COMMAND..., or --url URL");
  if (url === undefined) {
    if (header.length + headerEnv.length > 0) throw new Error("headers go with --url");
    return { command };
  }
  if (sandbox) throw new Error("--sandbox confines a command, and cannot confine a server at --url");
  if (!/^https?:/i.test(url) || !URL.canParse(url)) throw new Error("--url takes an http or https address");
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

async function proxy(manifest: string, command: string[], options: Options): Promise<void> {
  const target = targetOf(command, options);
  const policy = readPolicy(manifest, "command" in target);
  const opening = sessionOptions(options, policy);
  const loading = loadOptional("The proxy", MCP_PACKAGES, () => import("../../integrations/mcp/proxy.js"));
  const [{ runProxy }, loaded] = await Promise.all([loading, loadEngine(policy, options.backend)]);
  const state = resolve(options.state || proxyState());
  const own = (): Installation => installationOf(manifest, { ...options, state });
  const folder = (name: string): string | undefined => opening.context?.[name]?.toString();
  const folders = "command" in target ? { cwd: folder("cwd"), home: folder("home") } : undefined;
  const engine = folders ? protectedEngine(loaded, policy, own(), folders) : loaded;

  const facilities = await openFacilities({ ...options, state });
  const runtime = createRuntime({ policy, engine, ...facilities });
  const handover = opening.id === undefined && new Handover(facilities.store, [resolve(manifest), target, opening]);
  let confined: Confined | undefined;
  try {
    if (options.sandbox) confined = await confine(command, policy.sandbox ?? {}, { ...own(), policy });
    const session = await (handover ? handover.open(runtime, opening) : runtime.open(opening));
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
        approvalStore: { folder: state, redis: options.redis },
        warn: (error) => console.error(`ahc: ${error.message}`),
      });
    } catch (error) {
      if (handover) await handover.leave(session);
      throw new FindingError((error as Error).message);
    }
    // Nobody can come back to a session that has no name.
    if (handover) await session.end();
  } finally {
    await confined?.close();
    await runtime.close();
  }
}

export const command = withHostOptions(defineCommand("proxy", OPTIONS))
  .description("Guard an MCP server: stand between it and a client that speaks on standard input and output.")
  .argument("<manifest>")
  .argument("[command...]", "the server's command, after --")
  .action(proxy);
