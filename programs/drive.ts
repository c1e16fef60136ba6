import { MAX_REQUEST_DEPTH, nestsDeeperThan } from "../ir/limits.js";
import type { ProgramCalls } from "./calls.js";
import { RunFailure } from "./failure.js";
import type { CallAnswer, StartMessage } from "./sandbox/messages.js";
import { Sandbox } from "./sandbox/sandbox.js";

/**
 * Plays a program until it has ended and its calls have too, or until it waits, which gives undefined. Answers go in
 * in the order of the calls, whichever tool was quicker, so that the same answers always lead to the same calls.
 */
export async function drive(
  start: StartMessage,
  calls: ProgramCalls,
  signal: AbortSignal,
): Promise<{ result: unknown } | undefined> {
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
      for (const { tool, args } of turn.calls) {
        signal.throwIfAborted();
        await calls.make(tool, args);
      }
      const next = calls.answers[answered];
      if (!next || end?.error) break;
      turn = await sandbox.send({ answer: await next });
    }
    release(!end?.error?.reason.endsWith("_LIMIT"));
  } finally {
    release(false);
    await Promise.allSettled(calls.answers);
  }
  await Promise.all(calls.answers);

  if (end?.error) throw new RunFailure(end.error.reason, end.error.message);
  if (calls.ask) return undefined;
  if (!end) throw new RunFailure("PROGRAM_ERROR", "The program waits for a promise that nothing will settle.");
  const result: unknown = JSON.parse(end.json as string);
  if (nestsDeeperThan(result, MAX_REQUEST_DEPTH)) {
    throw new RunFailure("OUTPUT_LIMIT", `The program's result is nested more than ${MAX_REQUEST_DEPTH} deep.`);
  }
  return { result };
}
