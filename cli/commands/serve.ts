import { type Command, InvalidArgumentError } from "commander";
import { loadEngine } from "../../backends/index.js";
import type { EngineName } from "../../backends/names.js";
import { compileFile } from "../../compiler/index.js";
import type { Policy } from "../../ir/policy.js";
import { auditLog, type LoadedPolicy, type Policies } from "../../runtime/index.js";
import type { RunningServer } from "../../server/server.js";
import { loadTokens, TOKEN_VARIABLES, type Tokens, tokenFile } from "../../server/tokens.js";
import { readPolicy } from "../manifest.js";
import { backendOption } from "../options.js";
import { openFacilities, type StateOptions, withStateOptions } from "../state.js";

interface Options extends StateOptions {
  readonly backend: EngineName;
  readonly shadow?: string;
  readonly host: string;
  readonly port: number;
  readonly allowHost?: string[];
  readonly maxSessions: number;
}

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

/** Node would take an empty address, as from an unset variable, for every interface. */
function address(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("Give an address.");
  return text;
}

/** It says where the tokens are, and never what they are. */
function greeting({ url, isLoopback }: RunningServer, { state, redis }: Options): string {
  const source = (role: keyof Tokens): string => tokenFile(role) ?? `$${TOKEN_VARIABLES[role]}`;
  const file = tokenFile("agent");
  const token = file ? `$(cat '${file.replaceAll("'", "'\\''")}')` : source("agent");
  return [
    `Listening on ${url}`,
    ...(isLoopback ? [] : ["Other machines can reach this address, and nothing is encrypted. Put TLS in front of it."]),
    `Sessions are kept in ${redis ? "Redis" : state || "memory, until this process ends"}.`,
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
  const server = await startServer({
    policies: await load(readPolicy),
    load: () => load(compileFile),
    tokens: loadTokens(),
    ...((await openFacilities(options)) ?? { audit: options.audit ? auditLog(options.audit) : undefined }),
    host,
    port,
    allowHosts: allowHost,
    maxSessions,
    log: (line) => console.error(`ahc: ${line}`),
  });
  // A reload that fails has logged why.
  process.on("SIGHUP", () => server.reload().catch(() => {}));
  const stopped = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  console.log(greeting(server, options));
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
    .option("--shadow <manifest>", "also decide by this candidate, and never enforce it")
    .addOption(backendOption());
  withStateOptions(command).action(serve);
}
