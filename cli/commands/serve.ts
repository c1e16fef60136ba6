import { join, parse, resolve } from "node:path";
import { getHeapStatistics } from "node:v8";
import { type Command, InvalidArgumentError, Option } from "commander";
import { loadEngine } from "../../backends/index.js";
import type { EngineName } from "../../backends/names.js";
import { compileFile } from "../../compiler/index.js";
import type { Policy } from "../../ir/policy.js";
import { sha256 } from "../../runtime/digest.js";
import { openState } from "../../runtime/folder.js";
import { auditLog, type LoadedPolicy, type Policies } from "../../runtime/index.js";
import { secretFile } from "../../runtime/key.js";
import { locateState } from "../../runtime/location.js";
import { boundedMemory } from "../../server/bounded-memory.js";
import type { RunningServer, ServerOptions } from "../../server/server.js";
import { loadTokens, TOKEN_VARIABLES, type Tokens, tokenFile } from "../../server/tokens.js";
import { Failure } from "../failure.js";
import { readPolicy } from "../manifest.js";
import { backendOption, wholeNumber } from "../options.js";
import { type StateOptions, withStateOptions } from "../state.js";

interface Options extends StateOptions {
  readonly backend: EngineName;
  readonly shadow?: string;
  readonly host: string;
  readonly port: number;
  readonly allowHost?: string[];
  readonly maxSessions: number;
  readonly memory?: boolean;
  readonly maxMemory?: number;
}

/** Where the server keeps its sessions and its log, and the same in words. */
interface Keeping {
  readonly facilities: Pick<ServerOptions, "store" | "audit" | "isFull">;
  readonly sessions: string;
  readonly log?: string;
}

/** One for each manifest, so that two servers share no kill switch and no counter by accident. */
function defaultFolder(manifest: string): string {
  return secretFile(join("serve", `${parse(manifest).name}-${sha256(resolve(manifest)).slice(0, 8)}`));
}

async function durably(manifest: string, options: Options): Promise<Keeping> {
  if (options.maxMemory !== undefined) throw new Failure("--max-memory goes with --memory");
  const location = locateState(options, process.env, defaultFolder(manifest));
  const sessions = location.redis ? "Redis" : (location.folder as string);
  return { facilities: await openState(location), sessions, log: location.audit };
}

function inMemory({ audit, maxMemory }: Options): Keeping {
  const maxBytes = maxMemory === undefined ? getHeapStatistics().heap_size_limit / 4 : maxMemory * 2 ** 20;
  return {
    facilities: { ...boundedMemory(maxBytes), audit: audit ? auditLog(audit) : undefined },
    sessions: `memory, up to ${Math.round(maxBytes / 2 ** 20)} MiB, until this process ends`,
    log: audit,
  };
}

/** Node would take an empty address, as from an unset variable, for every interface. */
function address(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("Give an address.");
  return text;
}

/** It says where the tokens are, and never what they are. */
function greeting({ url, isLoopback }: RunningServer, { sessions, log }: Keeping): string {
  const source = (role: keyof Tokens): string => tokenFile(role) ?? `$${TOKEN_VARIABLES[role]}`;
  const file = tokenFile("agent");
  const token = file ? `$(cat '${file.replaceAll("'", "'\\''")}')` : source("agent");
  return [
    `Listening on ${url}`,
    ...(isLoopback ? [] : ["Other machines can reach this address, and nothing is encrypted. Put TLS in front of it."]),
    `Sessions are kept in ${sessions}.`,
    log ? `Decisions are logged to ${log}.` : "Nothing is logged.",
    `Agent's token:    ${source("agent")}`,
    `Operator's token: ${source("operator")}`,
    `Description:      ${url}/openapi.json`,
    "Try:",
    `  curl ${url}/v1/decide -H "Authorization: Bearer ${token}" -d '{"tool": "NAME", "args": {}}'`,
  ].join("\n");
}

async function serve(manifest: string, options: Options): Promise<void> {
  const { backend, shadow, host, port, allowHost, maxSessions } = options;
  const load = async (read: (file: string) => Policy): Promise<Policies> => {
    const loadOne = async (policy: Policy): Promise<LoadedPolicy> => ({
      policy,
      engine: await loadEngine(policy, backend),
    });
    return { ...(await loadOne(read(manifest))), shadow: shadow ? await loadOne(read(shadow)) : undefined };
  };
  const { startServer } = await import("../../server/server.js");
  const policies = await load(readPolicy);
  const keeping = options.memory ? inMemory(options) : await durably(manifest, options);
  const server = await startServer({
    policies,
    load: () => load(compileFile),
    tokens: loadTokens(),
    ...keeping.facilities,
    host,
    port,
    allowHosts: allowHost,
    maxSessions,
    log: (line) => console.error(`ahc: ${line}`),
  });
  // A reload that fails has logged why.
  process.on("SIGHUP", () => server.reload().catch(() => {}));
  const stopped = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  console.log(greeting(server, keeping));
  await stopped;
  await server.close();
}

export function register(program: Command): void {
  const command = program
    .command("serve")
    .description("Serve sessions and decisions over HTTP, for agents in any language.")
    .argument("<manifest>")
    .option("--port <number>", "0 for any that is free", wholeNumber(0, 65_535), 8484)
    .option("--host <address>", "the address to listen on", address, "127.0.0.1")
    .option("--allow-host <names...>", "names that a Host header may have, as behind a proxy")
    .option("--max-sessions <number>", "how many may be open at once", wholeNumber(1, 1_000_000), 10_000)
    .addOption(
      new Option("--memory", "keep the sessions in memory only, and log only to --audit").conflicts(["state", "redis"]),
    )
    .option(
      "--max-memory <MiB>",
      "with --memory, the most that all sessions hold (default: a quarter of Node's heap)",
      wholeNumber(1, 1_000_000),
    )
    .option("--shadow <manifest>", "also decide by this candidate, and never enforce it")
    .addOption(backendOption());
  withStateOptions(command).action(serve);
}
