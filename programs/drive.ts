import { MAX_REQUEST_DEPTH, nestsDeeperThan } from "../ir/limits.js";
import type { Run } from "../runtime/session/run.js";
import { beginCall, type RunUnderWay } from "./calls.js";
import { RunFailure } from "./failure.js";
import type { CallAnswer, StartMessage } from "./sandbox/messages.js";
import { Sandbox } from "./sandbox/sandbox.js";

/**
 * Plays a program until it has ended and its calls have too, or until it waits. Answers go in in the order of the
 * calls, whichever tool was quicker, so that the same answers always lead to the same calls.
 */
export async function drive(run: RunUnderWay, start: StartMessage): Promise<Run> {
  const { journal, signal } = run;
  const answers: Promise<CallAnswer>[] = [];
  /** It suspends the run. No later call is checked. */
  let ask: Run["calls"][number] | undefined;
  const sandbox = await Sandbox.take(start.limits.maxMemoryMiB);
  let isHeld = true;
  const release = (isSound: boolean): void => {
    if (isHeld) sandbox.release(isSound);
    isHeld = false;
  };
  let end: CallAnswer | undefined;
  try {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => release(false));
    let turn = await sandbox.send({ start });
    for (let answered = 0; ; answered++) {
      end = turn.end;
      for (const call of turn.calls) {
        if (ask) break;
        signal.throwIfAborted();
        const begun = await beginCall(run, call, answers.length);
        if ("ask" in begun) ask = begun.ask;
        else answers.push(begun.answer);
      }
      const next = answers[answered];
      if (!next || end?.error) break;
      turn = await sandbox.send({ answer: await next });
    }
    release(!end?.error?.reason.endsWith("_LIMIT"));
  } finally {
    release(false);
    await Promise.allSettled(answers);
  }
  await Promise.all(answers);
  signal.throwIfAborted();

  if (end?.error) throw new RunFailure(end.error.reason, end.error.message);
  if (ask) {
    await journal.suspend();
    return {
      status: "waiting",
      result: null,
      calls: [...journal.decisions, ask],
      id: journal.id,
      approval: ask.approval,
    };
  }
  if (!end) throw new RunFailure("PROGRAM_ERROR", "The program waits for a promise that nothing will settle.");
  const result: unknown = JSON.parse(end.json as string);
  if (nestsDeeperThan(result, MAX_REQUEST_DEPTH)) {
    throw new RunFailure("OUTPUT_LIMIT", `The program's result is nested more than ${MAX_REQUEST_DEPTH} deep.`);
  }
  return { status: "done", result, calls: journal.decisions };
}
