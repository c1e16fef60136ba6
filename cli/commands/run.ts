import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { loadEngine } from "../../backends/index.js";
import { type ApprovalStore, approvalCommand } from "../../integrations/approve.js";
import { callPreparer } from "../../integrations/local/local-call.js";
import { protectedEngine } from "../../integrations/mcp/engine.js";
import { checkAgainstPolicy, parseContext } from "../../integrations/mcp/settings.js";
import { explaining } from "../../ir/attempt.js";
import { isDict } from "../../ir/data.js";
import { registryOf } from "../../programs/registry/places.js";
import { createRuntime } from "../../programs/runtime.js";
import { sha256 } from "../../runtime/digest.js";
import { IDLE_SECONDS, type Run, type RunOptions, SessionGone } from "../../runtime/index.js";
import { readProgram } from "../../toolchain/programs/upstream.js";
import { printable, renderTable } from "../../toolchain/table.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { EXIT_FINDING } from "../failure.js";
import { type HostOptions, installationOf, withHostOptions } from "../hosting.js";
import { readPolicy, readText } from "../manifest.js";
import { seconds } from "../options.js";
import { namesFile } from "../registry.js";
import { manifestState, openFacilities } from "../state.js";

const OPTIONS = [
  option("--tools <module>", "a JavaScript module that exports a function for each tool").makeOptionMandatory(),
  option("--input <json>", "the program's input"),
  option("--prompt <text>", "the user's own words, which vouch for the values in them"),
  option("--timeout <seconds>", "for the program and its tools (default: 30)", seconds),
  option("--session <id>", "run in this session (default: one of its own)"),
  option("--id <id>", "a name for the run, under which it goes on after a crash and never runs twice"),
  option("--registry <folder>", "where accepted programs are (default: as the manifest says)"),
  option("--json", "print {status, result, calls}"),
];
type Options = ValuesOf<typeof OPTIONS> & HostOptions & { readonly tools: string };

/** For each command whose run has waited and has yet to end, its session. */
const WAITING = "waiting-runs";

async function loadTools(file: string): Promise<RunOptions["tools"]> {
  const { default: byDefault, ...named } = await import(pathToFileURL(resolve(file)).href).catch((error: Error) => {
    throw new Error(`cannot load ${file}: ${error.message}`);
  });
  const exported = Object.entries({ ...(isDict(byDefault) && byDefault), ...named });
  return Object.fromEntries(exported.filter(([, tool]) => typeof tool === "function")) as RunOptions["tools"];
}

function render({ status, result, calls, error, approval }: Run, where: ApprovalStore): string {
  const rows = calls.map(({ tool, verdict, reason, rule, message }, index) => {
    return [index + 1, tool, verdict, ...(verdict === "allow" ? [] : [reason, rule, message])];
  });
  const table = renderTable([["call", "tool", "verdict", "reason", "rule", "message"], ...rows]);
  const last = {
    done: `Done: ${JSON.stringify(result)}`,
    waiting: `Waiting. After \`${approvalCommand(approval as string, where)}\`, give this command again.`,
    failed: `Failed (${error?.reason}): ${error?.message}`,
  }[status];
  return `${rows.length > 0 ? `${table}\n\n` : ""}${printable(last)}`;
}

async function run(manifest: string, file: string, options: Options): Promise<never> {
  const policy = readPolicy(manifest, true);
  const registry = options.registry ?? registryOf(manifest, policy);
  const program = namesFile(file) ? readProgram(readText(file), file).code : { name: file, registry };
  const input = explaining("--input is not JSON", (): unknown => JSON.parse(options.input ?? "{}"));
  const { prompt, actor, trust, user } = options;
  const opening = { prompt, actor, trust, user, context: parseContext(options.context ?? [], policy) };
  checkAgainstPolicy(opening, policy);
  // What the tools print must not mix with the outcome.
  const print = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const tools = await loadTools(options.tools);

  const state = resolve(options.state || manifestState("run", manifest));
  const installation = installationOf(manifest, { ...options, state });
  const engine = protectedEngine(await loadEngine(policy, options.backend), policy, installation, {});
  const facilities = await openFacilities({ ...options, state });
  const runtime = createRuntime({ policy, engine, ...facilities });
  let outcome: Run;
  try {
    const named = options.session ?? (options.id && `run:${options.id}`);
    const command = sha256(JSON.stringify([resolve(manifest), program, input, opening]));
    const open = (id: string = randomUUID()) => runtime.open({ ...opening, id, idleSeconds: IDLE_SECONDS });
    const { store } = facilities;
    const waited = await store.read((transaction) => transaction.space(WAITING).get(command) as string | undefined);
    const forget = () => store.transact((transaction) => transaction.space(WAITING).delete(command));
    const session = await open(named ?? waited).catch(async (error) => {
      if (named || !(error instanceof SessionGone)) throw error;
      await forget();
      throw new Error(`the run that waited cannot go on, and this command now starts anew. ${error.message}`);
    });
    const prepare = callPreparer(policy, {});
    const adapter = { prepare: (tool: string, args: never) => prepare(tool, args, opening.context) };
    outcome = await session.run(program, { tools, input, id: options.id, timeoutSeconds: options.timeout, adapter });
    const reason = outcome.error?.reason;
    if (!named && outcome.status === "waiting") {
      await store.transact((transaction) => transaction.space(WAITING).set(command, session.id));
    } else if (!named && reason !== "RUN_TAKEN") {
      await forget();
      // The process that made the call may be alive, and go on.
      if (reason !== "OUTCOME_UNKNOWN") await session.end();
    }
  } finally {
    await runtime.close();
  }
  const where = { folder: state, redis: options.redis };
  await new Promise((done) => print(`${options.json ? JSON.stringify(outcome) : render(outcome, where)}\n`, done));
  // A tool that never answered may hold the process open.
  process.exit(outcome.status === "done" ? 0 : EXIT_FINDING);
}

export const command = withHostOptions(defineCommand("run", OPTIONS))
  .description("Run a program in a sandbox, with each of its tool calls checked.")
  .argument("<manifest>")
  .argument("<program>", "a file with the body of an async function, or the name of an accepted program")
  .action(run);
