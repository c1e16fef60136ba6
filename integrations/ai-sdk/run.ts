import { type CallGate, type Judgement, stopped } from "../guard/gate.js";

function isStream(value: unknown): value is AsyncIterable<unknown> {
  return typeof (value as AsyncIterable<unknown> | undefined)?.[Symbol.asyncIterator] === "function";
}

/** Runs an allowed call, and records its outcome before the model gets it. A stream stays a stream. */
export function run(
  gate: CallGate,
  judgement: Judgement,
  execute: (input: unknown) => unknown,
): Promise<unknown> | AsyncIterable<unknown> {
  const { handed, check } = judgement;
  // The SDK gives the model the message of what a tool throws, so a tool's output type can stay as it is.
  if (check.verdict !== "allow") return Promise.reject(stopped(check));
  const fail = async (error: unknown): Promise<never> => {
    await gate.record(judgement, error, true);
    throw error;
  };
  const succeed = async (output: unknown): Promise<unknown> => {
    await gate.record(judgement, output);
    return output;
  };

  /** Only the last value goes to the model, and only once the stream has ended. */
  async function* follow(stream: AsyncIterable<unknown>): AsyncGenerator<unknown> {
    let last: unknown;
    try {
      for await (last of stream) yield last;
    } catch (error) {
      await fail(error);
    }
    await succeed(last);
  }

  try {
    const result = execute(handed);
    return isStream(result) ? follow(result) : Promise.resolve(result).then(succeed, fail);
  } catch (error) {
    return fail(error);
  }
}

export async function finalValue(result: Promise<unknown> | AsyncIterable<unknown>): Promise<unknown> {
  if (!isStream(result)) return result;
  let last: unknown;
  for await (const value of result) last = value;
  return last;
}
