import { setMaxListeners } from "node:events";
import { sha256 } from "../runtime/digest.js";
import type { Program, Run, RunHost, RunLimits, RunOptions } from "../runtime/session/run.js";
import { drive } from "./drive.js";
import { RunFailure } from "./failure.js";
import { RunJournal } from "./journal.js";
import { limitsOf } from "./limits.js";
import { type ProgramSource, sourceOf } from "./source.js";

function failure(error: unknown, calls: Run["calls"]): Run {
  const reason = error instanceof RunFailure ? error.reason : "ENGINE_ERROR";
  return { status: "failed", result: null, calls, error: { reason, message: (error as Error).message } };
}

/** Gives what `work` does, unless the time runs out or the host cancels first. */
function inTime<T>(
  { timeoutSeconds }: RunLimits,
  cancel: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const onTimeout = (): void => stop.abort(new RunFailure("TIME_LIMIT", `The run took more than ${timeoutSeconds} s.`));
  const onCancel = (): void => stop.abort(new RunFailure("CANCELLED", "The run was cancelled."));
  const timer = setTimeout(onTimeout, timeoutSeconds * 1000);
  cancel?.addEventListener("abort", onCancel);
  return new Promise<T>((resolve, reject) => {
    stop.signal.addEventListener("abort", () => reject(stop.signal.reason));
    if (cancel?.aborted) onCancel();
    else work(stop.signal).then(resolve, reject);
  }).finally(() => {
    clearTimeout(timer);
    cancel?.removeEventListener("abort", onCancel);
  });
}

/** What `session.run` does. */
export async function execute(host: RunHost, program: Program, options: RunOptions): Promise<Run> {
  const limits = limitsOf(options);
  const input = JSON.stringify(options.input === undefined ? {} : options.input);
  let source: ProgramSource;
  try {
    source = await sourceOf(host, program);
  } catch (error) {
    if (error instanceof RunFailure) return failure(error, []);
    throw error;
  }
  const digest = sha256(JSON.stringify([source.name, source.code, input]));
  const journal = await RunJournal.open(host, digest, options.id);
  if (journal.head.outcome) return structuredClone(journal.head.outcome);
  const open = journal.entries.find(({ answer }) => !answer)?.decision;
  if (open) {
    const message = `The call of ${open.tool} has begun and has no result. It may have taken effect, so it is not run again.`;
    return failure(new RunFailure("OUTCOME_UNKNOWN", message), journal.decisions);
  }

  const tools = Object.keys(options.tools);
  const start = { code: source.code, input, tools, time: Math.round(journal.head.began * 1000), limits };
  const play = (signal: AbortSignal): Promise<Run> => drive({ host, source, options, journal, signal }, start);
  const run = await inTime(limits, options.signal, play).catch((error) => failure(error, journal.decisions));
  if (run.status !== "waiting") await journal.close(run);
  return run;
}
