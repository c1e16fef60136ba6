import type { Dict } from "../../ir/data.js";
import { CallStopped, type Check, type GivenResult, type ToolCall } from "../call.js";
import { fingerprint } from "./fingerprint.js";

interface Checking {
  check(call: ToolCall): Promise<Check>;
  record(call: ToolCall & { readonly id: string }, result: GivenResult): Promise<void>;
}

export function errorText(error: unknown): string {
  return error instanceof Error ? error.message : typeof error === "string" ? error : (JSON.stringify(error) ?? "");
}

/** `Session.guard`, for a session of this process or of a server. */
export function guardFunction<Args extends object, Rest extends unknown[], Output>(
  session: Checking,
  tool: string,
  run: (args: Args, ...rest: Rest) => Output | Promise<Output>,
): (args: Args, ...rest: Rest) => Promise<Output> {
  return async (given, ...rest) => {
    // A copy, so that what runs is what was checked. What is not JSON is left for the check to refuse.
    const args = typeof fingerprint({ tool, args: given as Dict }) === "string" ? structuredClone(given) : given;
    const check = await session.check({ tool, args: args as Dict });
    if (check.verdict !== "allow") throw new CallStopped(check);
    const call = { id: check.id, tool, args: args as Dict };
    let output: Output;
    try {
      output = await run(args, ...rest);
    } catch (error) {
      await session.record(call, { output: errorText(error), error: true });
      throw error;
    }
    await session.record(call, { output });
    return output;
  };
}
