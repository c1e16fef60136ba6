import { isDeepStrictEqual } from "node:util";
import { compile } from "../../compiler/index.js";
import type { Dict } from "../../ir/data.js";
import { referenceEngine } from "../../ir/reference.js";
import { createRuntime } from "../../programs/runtime.js";
import type { LoadedPolicy } from "../../runtime/index.js";
import { programValue, type RecordedCall, type RecordedRun } from "./runs.js";

const ANY_CALL = `{version: "2.0", actions: {any: {action_class: read_only, tools: ["*"], output: neutral}}}`;
let allowing: LoadedPolicy | undefined;

interface Trace extends RecordedRun {
  /** Why the program did not come to its end. */
  readonly error?: string;
}

/**
 * The calls that a program makes when its tools answer as they did in a run. No real tool is called, and a call that
 * the run does not have gives nothing.
 */
export async function trace(code: string, input: unknown, run: RecordedRun): Promise<Trace> {
  const policy = allowing?.policy ?? compile(ANY_CALL);
  allowing ??= { policy, engine: referenceEngine(policy) };
  const began = run.calls[0]?.at;
  const session = await createRuntime({
    ...allowing,
    history: false,
    clock: began === undefined ? undefined : () => began * 1000,
  }).open();
  const unused = [...run.calls];
  const calls: RecordedCall[] = [];
  const answer = (tool: string, args: Dict): unknown => {
    const index = unused.findIndex((call) => call.tool === tool && isDeepStrictEqual(call.args, args));
    const [call = { tool, args }] = index < 0 ? [] : unused.splice(index, 1);
    calls.push(call);
    return programValue(call.output);
  };
  const tools = new Proxy(
    {},
    {
      get: (_, tool: string) => (args: Dict) => answer(tool, args),
      getOwnPropertyDescriptor: () => ({ configurable: true }),
    },
  );
  const { error } = await session.run(code, { tools, input });
  return { ...run, calls, error: error?.message };
}

/** Whether the program came to its end, with the run's writes in order, and with no call that the run lacks. */
export function makesSameWrites(traced: Trace, run: RecordedRun): boolean {
  const [made, recorded] = [traced, run].map(({ calls }) => calls.filter(({ isWrite }) => isWrite !== false));
  return traced.error === undefined && isDeepStrictEqual(made, recorded);
}
