import { type Dict, isDict } from "../ir/data.js";
import { type Decision, refusal } from "../ir/decision.js";
import type { Check } from "../runtime/call.js";
import { sha256 } from "../runtime/digest.js";
import { isError, textOf } from "../runtime/outcome.js";
import { errorText } from "../runtime/session/guard.js";
import type { PreparedToolCall, Run, RunHost, RunOptions, ToolFunction } from "../runtime/session/run.js";
import type { State } from "../runtime/state.js";
import { RunFailure } from "./failure.js";
import { type JournalEntry, type RunJournal, runTaken } from "./journal.js";
import type { CallAnswer, Turn } from "./sandbox/messages.js";
import type { ProgramSource } from "./source.js";

export interface RunUnderWay {
  readonly host: RunHost;
  readonly source: ProgramSource;
  readonly options: RunOptions;
  readonly journal: RunJournal;
  readonly signal: AbortSignal;
}

const NOT_ITS_TOOL = refusal("CAPABILITY_MISSING", "The program was not accepted with this tool.");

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

/** A call that cannot be prepared comes with its refusal. */
async function prepare(
  { source, options }: RunUnderWay,
  tool: string,
  args: Dict,
  id: string,
): Promise<PreparedToolCall & { readonly refused?: Decision }> {
  const plain = { call: { tool, args }, handed: args };
  if (source.tools && !source.tools.includes(tool)) return { ...plain, refused: NOT_ITS_TOOL };
  try {
    return (isDict(args) && (await options.adapter?.prepare?.(tool, args, id))) || plain;
  } catch (error) {
    return { ...plain, refused: refusal("INVALID_REQUEST", errorText(error)) };
  }
}

async function perform(
  { host, options: { tools, adapter }, journal, signal }: RunUnderWay,
  { call, handed }: PreparedToolCall,
  { id, action }: Check,
  index: number,
): Promise<CallAnswer> {
  const { tool } = call;
  let result: { readonly output: unknown; readonly error?: true };
  try {
    signal.throwIfAborted();
    if (!Object.hasOwn(tools, tool)) throw new Error(`The host has no tool called ${JSON.stringify(tool)}.`);
    result = { output: await (tools[tool] as ToolFunction)(handed as never, { id, signal }) };
  } catch (error) {
    result = { output: errorText(error), error: true };
  }
  let answer: CallAnswer;
  try {
    if (isError(host.policy, action, result)) throw textOf(result.output);
    answer = toAnswer(adapter?.read ? adapter.read(result.output) : result.output);
  } catch (error) {
    answer = { error: { reason: "TOOL_ERROR", message: errorText(error) } };
  }
  const entry = { ...(journal.entries[index] as JournalEntry), answer };
  await host
    .record({ ...call, id }, result, (state) => journal.store(state, index, entry))
    .catch((fault: Error) => {
      throw new RunFailure("ENGINE_ERROR", `A result is withheld, as it could not be recorded. ${fault.message}`);
    });
  journal.entries[index] = entry;
  return answer;
}

/** Checks a program's call, and ends once its tool has begun, so that calls that were made together run side by side. */
export async function beginCall(
  run: RunUnderWay,
  { tool, args }: Turn["calls"][number],
  index: number,
): Promise<{ answer: Promise<CallAnswer> } | { ask: Run["calls"][number] }> {
  const { host, source, journal } = run;
  const digest = sha256(JSON.stringify(tool) + args);
  const earlier = journal.entries[index];
  if (earlier?.digest === digest) return { answer: Promise.resolve(earlier.answer as CallAnswer) };
  if (earlier) throw new RunFailure("DIVERGED", "The program no longer makes the same calls.");

  const id = `${journal.head.nonce}:${index}`;
  const prepared = await prepare(run, tool, JSON.parse(args), id);
  let isStored = false;
  const alongside = (state: State, check: Check): void => {
    isStored = check.verdict === "allow" && journal.store(state, index, { digest, decision: { tool, ...check } });
  };
  const check = await host.check(
    { ...prepared.call, id },
    { program: source.name, refusal: prepared.refused, alongside },
  );
  const decision = { tool, ...check };
  const { verdict, reason, rule, message } = check;
  if (verdict === "ask") return { ask: decision };
  if (verdict !== "allow") {
    const answer = { error: { reason, rule, message } };
    await journal.add({ digest, decision, answer });
    return { answer: Promise.resolve(answer) };
  }
  if (!isStored) throw runTaken();
  journal.entries.push({ digest, decision });
  const answer = perform(run, prepared, check, index);
  // It is awaited in its turn, which may never come.
  answer.catch(() => {});
  return { answer };
}
