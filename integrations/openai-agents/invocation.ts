// What the SDK's `tool()` keeps to itself: its schema's parser, and that its function threw.

import { isDeepStrictEqual } from "node:util";
import type { FunctionTool } from "@openai/agents";
import { prepareFunctionToolInput, setFunctionToolPreparedInput } from "@openai/agents-core/utils/internal";

type Invoke = Parameters<FunctionTool["invoke"]>;

/** The default `errorFunction` answers a throw with this. */
const FAILED = "An error occurred while running the tool.";
/** The SDK reads these of a call's details only on its way to a tool's own `errorFunction`. */
const SIGNS_OF_FAILURE = [
  "functionToolTraceIncludeSensitiveData",
  "openai.agents.functionToolInvalidOutputFailureCallback",
];
/** It calls this with the parsed input, just before the tool's function. */
const ON_PARSED = "openai.agents.functionToolParsedInputCallback";

/** In a strict schema, null stands for an absent value. */
const withoutNulls = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value, (_key, inner) => inner ?? undefined));

/** One call of a tool, whose input is parsed once, so that what runs is what was judged. */
export class ToolInvocation {
  /** After the schema's defaults and transforms. One that does not fit is as the model wrote it, and cannot run. */
  readonly input: unknown;
  readonly fits: boolean;
  readonly #tool: FunctionTool;
  readonly #prepared: ReturnType<typeof prepareFunctionToolInput>;

  constructor(tool: FunctionTool, written: unknown) {
    this.#tool = tool;
    this.#prepared = prepareFunctionToolInput(tool, JSON.stringify(written));
    this.fits = this.#prepared?.result.success !== false;
    this.input = this.#prepared?.result.success ? this.#prepared.result.value : written;
  }

  async run(context: Invoke[0], handed: unknown, details: Invoke[2]): Promise<{ output: unknown; error: boolean }> {
    const prepared = this.#prepared;
    let hasFailed = !this.fits;
    const watched = new Proxy(details ?? {}, {
      get(target, key) {
        const [value, name] = [Reflect.get(target, key), typeof key === "symbol" ? key.description : undefined];
        hasFailed ||= SIGNS_OF_FAILURE.includes(name as string);
        if (prepared || name !== ON_PARSED) return value;
        // The parser is out of reach if the tool was made by another copy of the SDK, such as its CommonJS build.
        return (parsed: unknown) => {
          if (isDeepStrictEqual(withoutNulls(parsed), withoutNulls(handed))) return value?.(parsed);
          throw new Error(
            "The schema changed the input after it was checked. Import one copy of @openai/agents, as ESM.",
          );
        };
      },
    });
    if (prepared) {
      setFunctionToolPreparedInput(
        watched,
        hasFailed ? prepared : { ...prepared, result: { success: true, value: handed } },
      );
    }
    const output = await this.#tool.invoke(context, prepared?.input ?? JSON.stringify(handed), watched);
    return { output, error: hasFailed || (typeof output === "string" && output.startsWith(FAILED)) };
  }
}
