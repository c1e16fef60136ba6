import { type Dict, isDict } from "../ir/data.js";
import { refusal } from "../ir/decision.js";
import type { Check, ToolCall } from "../runtime/call.js";
import { sha256 } from "../runtime/digest.js";
import { isError, textOf } from "../runtime/outcome.js";
import { errorText } from "../runtime/session/guard.js";
import type { Run, RunHost, RunOptions, ToolFunction } from "../runtime/session/run.js";
import { RunFailure } from "./failure.js";
import type { Journal } from "./journal.js";
import type { CallAnswer } from "./sandbox/messages.js";
import type { ProgramSource } from "./source.js";

type Call = ToolCall & { readonly id: string };

const NOT_ITS_TOOL = refusal("CAPABILITY_MISSING", "The program was not accepted with this tool.");
const failed = (message: string): CallAnswer => ({ error: { reason: "TOOL_ERROR", message } });

function toAnswer(output: unknown): CallAnswer {
  try {
    return { json: JSON.stringify(output) };
  } catch (error) {
    // Not a `TOOL_ERROR`, after which a program might well try the call again.
    return {
      error: { reason: "OUTPUT_NOT_JSON", message: `The tool ran, but its result is not JSON. ${errorText(error)}` },
    };
  }
}

/** A program's calls: checked in the order in which it made them, and then run side by side. */
export class ProgramCalls {
  /** The ask that suspends the run. No later call is checked. */
  ask: Run["calls"][number] | undefined;
  /** One for each call that has been answered, or will be. */
  readonly answers: Promise<CallAnswer>[] = [];
  readonly #host: RunHost;
  readonly #source: ProgramSource;
  readonly #options: RunOptions;
  readonly #journal: Journal;
  readonly #signal: AbortSignal;

  constructor(host: RunHost, source: ProgramSource, options: RunOptions, journal: Journal, signal: AbortSignal) {
    this.#host = host;
    this.#source = source;
    this.#options = options;
    this.#journal = journal;
    this.#signal = signal;
  }

  /** Ends once the call has begun. */
  async make(tool: string, argsJson: string): Promise<void> {
    if (this.ask) return;
    const [journal, index] = [this.#journal, this.answers.length];
    const digest = sha256(JSON.stringify(tool) + argsJson);
    const earlier = journal.entries[index];
    if (earlier) {
      if (earlier.digest !== digest) throw new RunFailure("DIVERGED", "The program no longer makes the same calls.");
      this.answers.push(Promise.resolve(earlier.answer as CallAnswer));
      return;
    }

    const { call, handed, check } = await this.#check(tool, JSON.parse(argsJson), `${journal.head.nonce}:${index}`);
    const decision = { tool, ...check };
    const { verdict, reason, rule, message } = decision;
    if (verdict === "ask") {
      this.ask = decision;
      return;
    }
    const denial = verdict === "allow" ? undefined : { error: { reason, rule, message } };
    await journal.add({ digest, decision, ...(denial && { answer: denial }) });
    const answer = denial ? Promise.resolve(denial) : this.#run(call, handed, check, index);
    // It is awaited in its turn, which may never come.
    answer.catch(() => {});
    this.answers.push(answer);
  }

  async #check(tool: string, args: Dict, id: string): Promise<{ call: Call; handed: Dict; check: Check }> {
    const { name, tools } = this.#source;
    let prepared: { readonly call: ToolCall; readonly handed: Dict } = { call: { tool, args }, handed: args };
    let refused = tools && !tools.includes(tool) ? NOT_ITS_TOOL : undefined;
    try {
      if (!refused && isDict(args)) prepared = (await this.#options.adapter?.prepare?.(tool, args, id)) ?? prepared;
    } catch (error) {
      refused = refusal("INVALID_REQUEST", errorText(error));
    }
    const call = { ...prepared.call, id };
    return { call, handed: prepared.handed, check: await this.#host.check(call, { program: name, refusal: refused }) };
  }

  async #run(call: Call, args: Dict, { action }: Check, index: number): Promise<CallAnswer> {
    const { tool } = call;
    const { tools, adapter } = this.#options;
    let result: { readonly output: unknown; readonly error?: true };
    try {
      this.#signal.throwIfAborted();
      if (!Object.hasOwn(tools, tool)) throw new Error(`The host has no tool called ${JSON.stringify(tool)}.`);
      result = { output: await (tools[tool] as ToolFunction)(args as never, { id: call.id, signal: this.#signal }) };
    } catch (error) {
      result = { output: errorText(error), error: true };
    }
    await this.#host.record(call, result).catch((fault: Error) => {
      throw new RunFailure("ENGINE_ERROR", `A result is withheld, as it could not be recorded. ${fault.message}`);
    });
    let answer: CallAnswer;
    try {
      if (isError(this.#host.policy, action, result)) throw textOf(result.output);
      answer = toAnswer(adapter?.read ? adapter.read(result.output) : result.output);
    } catch (error) {
      answer = failed(errorText(error));
    }
    await this.#journal.answer(index, answer);
    return answer;
  }
}
