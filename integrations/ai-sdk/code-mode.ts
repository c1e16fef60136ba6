import { type Dict, member } from "../../ir/data.js";
import type { HostTool } from "../../programs/declarations.js";
import type { Program, RunOptions, Runtime, Session } from "../../runtime/index.js";
import type { RunLimits } from "../../runtime/session/run.js";
import { type AskUser, codeTool, offeredPrograms, RUN_PROGRAM, runForModel } from "../code-mode/tool.js";
import { CallGate } from "../guard/gate.js";
import { type GuardOptions, requireOptions } from "../guard/options.js";
import { type CallOptions, type GuardedTools, guardTools, type SdkTool } from "./index.js";
import { readMessage } from "./messages.js";
import { finalValue } from "./run.js";

export interface ProgramToolOptions extends Omit<GuardOptions, "unchecked"> {
  readonly runtime: Runtime;
  readonly session: Session;
  /** Puts a program's call to the user, while the program waits. Without it the model is told to come back. */
  readonly ask?: AskUser;
  readonly limits?: Partial<RunLimits>;
}

type AcceptedProgramOptions = ProgramToolOptions & Pick<GuardOptions, "unchecked"> & { readonly registry: string };

/** It fits the `ToolSet` of versions 6 and 7. */
type ProgramTools = Record<string, { description?: string; inputSchema: never; execute: () => Promise<unknown> }>;
type ProgramRunner = (program: Program, input: unknown, given: CallOptions) => Promise<unknown>;

/** The host's tools as a program's, and the function that runs one. */
async function prepareTools(
  owner: string,
  originals: Readonly<Record<string, SdkTool>>,
  { ask, limits, ...options }: ProgramToolOptions,
): Promise<{ described: HostTool[]; run: ProgramRunner; gate: CallGate }> {
  requireOptions(owner, options, ["unchecked"]);
  if (typeof options.session.run !== "function") throw new TypeError(`${owner} needs a session of this process.`);
  const { asSchema } = await import("ai");
  const schemas = new Map<string, ReturnType<typeof asSchema>>();
  const described: HostTool[] = [];
  for (const [name, { description, inputSchema, outputSchema, execute, needsApproval }] of Object.entries(originals)) {
    if (!execute || needsApproval) {
      const why = execute ? "has needsApproval. Write that as a rule of the manifest" : "has no execute";
      throw new TypeError(`A program cannot call the tool ${JSON.stringify(name)}, which ${why}.`);
    }
    const schema = asSchema(inputSchema as never);
    schemas.set(name, schema);
    const output = outputSchema ? await asSchema(outputSchema as never).jsonSchema : undefined;
    described.push({ name, description, inputSchema: await schema.jsonSchema, outputSchema: output });
  }

  const gate = new CallGate(options, { partsOf: readMessage, isGuarded: (name) => name === RUN_PROGRAM });
  const prepare = async (tool: string, args: Dict, id: string) => {
    // As the SDK does for a call of the model's, so that a tool's own defaults and limits hold.
    const parsed = (await schemas.get(tool)?.validate?.(args)) ?? { success: true, value: args };
    if (!parsed.success) throw parsed.error;
    return gate.prepare({ id, tool, input: parsed.value });
  };
  const run: ProgramRunner = async (program, input, given) => {
    const toolNamed = ([name, tool]: [string, SdkTool]): [string, RunOptions["tools"][string]] => [
      name,
      (args, { id, signal }) =>
        finalValue(tool.execute?.(args, { ...given, toolCallId: id, abortSignal: signal }) as never),
    ];
    const tools = Object.fromEntries(Object.entries(originals).map(toolNamed));
    const running = { ...limits, tools, input, adapter: { prepare }, signal: given.abortSignal };
    const outcome = await runForModel(options, program, running, ask);
    if ("stopped" in outcome) throw new Error(outcome.stopped);
    return outcome.result;
  };
  return { described, run, gate };
}

async function toSdkTool(
  { description, inputSchema }: HostTool,
  execute: (input: never, given: CallOptions) => unknown,
) {
  const { jsonSchema } = await import("ai");
  return { description, inputSchema: jsonSchema(inputSchema as never), execute } as ProgramTools[string];
}

/** One tool in place of all these, which runs a program that calls them. Spread it into `generateText`. */
export async function codeMode(
  tools: Readonly<Record<string, object>>,
  options: ProgramToolOptions,
): Promise<{ readonly tools: ProgramTools }> {
  const { described, run, gate } = await prepareTools("codeMode", tools, options);
  const execute = async (input: unknown, given: CallOptions): Promise<unknown> => {
    const code = member(input, "code");
    if (typeof code !== "string") throw new TypeError(`${RUN_PROGRAM} needs code.`);
    await gate.history.catchUp(given.messages ?? []);
    return run(code, {}, given);
  };
  return { tools: { [RUN_PROGRAM]: await toSdkTool(codeTool(options.runtime, described), execute) } };
}

/** As `guardTools`, with one more tool for each accepted program that the manifest declares. */
export async function guardWithPrograms<Tools extends Readonly<Record<string, object>>>(
  tools: Tools,
  { registry, unchecked, ...options }: AcceptedProgramOptions,
): Promise<GuardedTools<Tools & ProgramTools>> {
  const callable = Object.entries<SdkTool>(tools).filter(([, tool]) => tool.execute && !tool.needsApproval);
  const { run } = await prepareTools("guardWithPrograms", Object.fromEntries(callable), options);
  const offered: ProgramTools = {};
  for (const program of await offeredPrograms(options.runtime, registry)) {
    const { name } = program;
    offered[name] = await toSdkTool(program, (input, given) => run({ name, registry }, input, given));
  }
  const { ask: _ask, limits: _limits, ...guarding } = options;
  return guardTools({ ...offered, ...tools }, { ...guarding, unchecked });
}
