import { randomUUID } from "node:crypto";
import { INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST, ProtocolError } from "@modelcontextprotocol/server";
import { type Dict, isDict, member } from "../../ir/data.js";
import { MAX_REQUEST_DEPTH, nestsDeeperThan } from "../../ir/limits.js";
import type { Tool } from "../../ir/policy.js";
import { toolFinder } from "../../ir/resolve.js";
import type { Registry } from "../../programs/registry/registry.js";
import { USER_ROLE } from "../../runtime/approvals/roles.js";
import { noteForAgent } from "../../runtime/call.js";
import { noteLongNumbers } from "../../runtime/exact-engine.js";
import type { Check, Runtime, Session, ToolCall } from "../../runtime/index.js";
import { withDigitsAsText } from "../../runtime/long-numbers.js";
import { shellLinesIn } from "../agents/tools.js";
import { type ApprovalStore, approvalCommand, approveForUser, exposureOf, isForUser } from "../approve.js";
import { keep } from "../guard/held.js";
import { type CallFolders, callPreparer, type HandedCall, type Prepare } from "../local/local-call.js";
import { shellWord } from "../local/shell-word.js";
import { approvalQuestion, canBeAsked } from "./approval.js";
import type { McpCaller, McpMessage } from "./caller.js";

export interface TrafficGuardOptions {
  readonly runtime: Runtime;
  readonly session: Session;
  /** Stands before each of the server's tool names in the manifest. */
  readonly prefix: string;
  /** Where the server runs, if on this machine. */
  readonly folders: CallFolders | undefined;
  /** What the session was opened with. */
  readonly context?: Dict;
  /** The client gets one tool that runs a program, in place of the server's. */
  readonly codeMode?: boolean;
  readonly programSeconds?: number;
  /** Its accepted programs are offered as tools, if the manifest declares them. */
  readonly registry: Registry;
  readonly approvalStore: ApprovalStore;
}

interface Passed {
  readonly call: ToolCall & { readonly id: string };
  readonly check: Check;
  readonly handed: Dict;
}

interface Stopped {
  readonly stopped: string;
  readonly simulated: boolean;
  /** For an approval. */
  readonly waits?: boolean;
}

/** Lets the session take in a result or an error before the client does. What it cannot take in is withheld. */
async function takenIn(result: Promise<Dict>, take: (output: unknown, error: boolean) => Promise<void>): Promise<Dict> {
  const record = async (output: unknown, error: boolean): Promise<void> => take(withDigitsAsText(output), error);
  const withhold = (fault: Error): never => {
    const text = `The server has answered, but its answer is withheld, as it could not be recorded. ${fault.message}`;
    throw new ProtocolError(INTERNAL_ERROR, text);
  };
  let output: Dict;
  try {
    output = await result;
  } catch (error) {
    await record([(error as Error).message, member(error, "data")], true).catch(withhold);
    throw error;
  }
  await record(output, false).catch(withhold);
  return output;
}

/** All that the policy has to say about the traffic of one server. */
export class TrafficGuard {
  readonly options: TrafficGuardOptions;
  readonly #prepare: Prepare;
  readonly #findTool: (name: string) => Tool | undefined;
  #listed = new Set<string>();
  /** Of a call and its lines of shell, what passed while the rest waits for an approval. A retry must not ask again. */
  readonly #stalled = new Map<string, { readonly id: string; readonly exposure: string }>();

  private constructor(options: TrafficGuardOptions) {
    const { policy } = options.runtime;
    this.options = options;
    this.#prepare = callPreparer(policy, options.folders);
    this.#findTool = toolFinder(policy);
  }

  /** Clients keep the list that they first got, so it stays that of the session's opening level and profile. */
  static async open(options: TrafficGuardOptions): Promise<TrafficGuard> {
    const guard = new TrafficGuard(options);
    guard.#listed = new Set(await options.session.tools({ context: guard.prepare("", {}).call.context }));
    return guard;
  }

  lists(name: unknown): boolean {
    const tool = typeof name === "string" ? this.#findTool(this.options.prefix + name) : undefined;
    return tool !== undefined && this.#listed.has(tool.name);
  }

  declares(name: unknown): name is string {
    return typeof name === "string" && this.#findTool(this.options.prefix + name) !== undefined;
  }

  /** Gives the result of `run`, or else why it was not run. */
  async call(
    name: string,
    args: Dict,
    caller: McpCaller,
    run: (args: Dict) => Promise<Dict>,
  ): Promise<{ result: Dict } | Stopped> {
    const { session, prefix } = this.options;
    if (!this.declares(name)) {
      await session.check(this.prepare(prefix + name, args).call);
      throw new ProtocolError(INVALID_PARAMS, `Unknown tool: ${name}`);
    }
    const key = JSON.stringify([name, shellLinesIn(args).length > 0 && args]);
    const passed = await this.#pass(name, prefix + name, args, caller, await this.#takeUp(key));
    if ("stopped" in passed) return passed;
    const { call, check, handed } = passed;
    const lines = await this.#passLines(name, args, caller, call.id);
    if ("stopped" in lines) {
      if (lines.waits) await this.#stall(key, call.id);
      return lines;
    }

    const result = await takenIn(run(handed), async (output, error) => {
      for (const made of [passed, ...lines]) await session.record(made.call, { output, error });
    });
    if (!check.note || !Array.isArray(result.content)) return { result };
    return { result: { ...result, content: [...result.content, { type: "text", text: noteForAgent(check.note) }] } };
  }

  /** A resource or a prompt. No action speaks for it, so it is untrusted. */
  async read(channel: string, run: () => Promise<Dict>): Promise<Dict> {
    await this.#requireRunning();
    return takenIn(run(), (output) => this.options.session.taint(channel, output));
  }

  /** What the server asks of the client, as it may go on. */
  async screen({ method, params }: McpMessage): Promise<McpMessage> {
    const { session } = this.options;
    if (method === "roots/list") return { method, params };
    if (!isDict(params) || (method !== "elicitation/create" && method !== "sampling/createMessage")) {
      throw new ProtocolError(INVALID_REQUEST, "Only elicitation, sampling and roots may be asked of the client.");
    }
    await this.#requireRunning();
    // With `includeContext` the server could have the model tell it what other servers returned.
    const { includeContext: _context, task: _task, ...passed } = params;
    if (passed.tools !== undefined || passed.toolChoice !== undefined) {
      throw new ProtocolError(INVALID_PARAMS, "Sampling with tools is refused, as no policy would see their calls.");
    }
    await session.taint(method === "elicitation/create" ? "elicitation" : "sampling", withDigitsAsText(passed));
    return { method, params: passed };
  }

  /** The session gets the digits of a long number as text, and the server gets the number. */
  prepare(tool: string, args: Dict): HandedCall {
    const prepared = this.#prepare(tool, args, this.options.context);
    // The session refuses what nests too deep to be searched.
    const judged = nestsDeeperThan(args, MAX_REQUEST_DEPTH) ? args : withDigitsAsText(args);
    if (judged === args) return prepared;
    const { call } = this.#prepare(tool, judged, this.options.context);
    noteLongNumbers(call.args, args);
    return { call, handed: prepared.handed };
  }

  /** For a program's call, which its session checks next, and again if it waits. Throws if a line of shell is stopped. */
  async prepareInProgram(tool: string, args: Dict, caller: McpCaller, callId: string): Promise<HandedCall> {
    const id = (await this.#takeUp(callId)) ?? randomUUID();
    const lines = await this.#passLines(tool.slice(this.options.prefix.length), args, caller, id);
    if ("stopped" in lines) throw new Error(lines.stopped);
    if (lines.length > 0) await this.#stall(callId, id);
    return this.prepare(tool, args);
  }

  async #stall(key: string, id: string): Promise<void> {
    keep(this.#stalled, key, { id, exposure: await exposureOf([this.options.session]) });
  }

  /** The id under which it passed, unless the session has read something since. */
  async #takeUp(key: string): Promise<string | undefined> {
    const earlier = this.#stalled.get(key);
    this.#stalled.delete(key);
    return earlier && earlier.exposure === (await exposureOf([this.options.session])) ? earlier.id : undefined;
  }

  /** Checks a call of the manifest's `tool`, and puts its asks to the user, who knows it as `name`. */
  async #pass(name: string, tool: string, args: Dict, caller: McpCaller, id?: string): Promise<Passed | Stopped> {
    const { runtime, session } = this.options;
    // The session, and where the paths lead, may change while the user thinks.
    for (;;) {
      const { call, handed } = this.prepare(tool, args);
      const check = await session.check(id ? { ...call, id } : call);
      if (check.verdict === "allow") return { call: { ...call, id: check.id }, check, handed };
      const asks = canBeAsked(caller) && (await isForUser(runtime, check));
      const answer = asks && (await caller.ask(approvalQuestion(name, call.args, check)).catch(() => undefined));
      if (asks) caller.signal.throwIfAborted();
      // A client that fails to ask leaves the approval to be given another way.
      const simulated = check.verdict === "simulate";
      if (!answer) return { stopped: this.#explain(check), simulated, waits: Boolean(check.approval) };
      if (answer.action !== "accept") return { stopped: `The user did not allow it. ${check.message}`, simulated };
      await approveForUser(runtime, check);
    }
  }

  /** Under a manifest that has `Bash`, each line of shell in the arguments of call `id` must pass as a call of that. */
  async #passLines(name: string, args: Dict, caller: McpCaller, id: string): Promise<Passed[] | Stopped> {
    const hasShell = this.#findTool("Bash")?.name === "Bash" && this.options.prefix + name !== "Bash";
    const passed: Passed[] = [];
    for (const line of hasShell ? shellLinesIn(args) : []) {
      const command = line.workdir ? `cd ${shellWord(line.workdir)} || exit\n${line.args.command}` : line.args.command;
      const outcome = await this.#pass(name, "Bash", { command }, caller, `${id}:line${passed.length}`);
      if ("stopped" in outcome) return outcome;
      passed.push(outcome);
    }
    return passed;
  }

  async #requireRunning(): Promise<void> {
    const { state } = await this.options.session.status();
    if (state !== "running") throw new ProtocolError(INVALID_REQUEST, `The session is ${state}.`);
  }

  #explain({ verdict, reason, rule, message, approval, approvers }: Check): string {
    if (verdict === "simulate") return `The call was simulated: it was logged, and not run. ${message}`;
    const why = `The policy stopped this call (${reason}${rule === null ? "" : `, ${rule}`}). ${message}`;
    if (!approval) return why;
    const people = approvers?.join() === USER_ROLE ? "The user" : `People with the roles ${approvers?.join(", ")}`;
    const who = approvers?.length ? people : "A person";
    const command = approvalCommand(approval, this.options.approvalStore);
    return `${why} ${who} can approve it with \`${command}\`. Then try the same call again.`;
  }
}
