// The one tool that a model gets in code mode, and what the hosts of it have in common.

import { asDeclared, declareTools, type HostTool } from "../../programs/declarations.js";
import { listPrograms } from "../../programs/registry/listing.js";
import { Registry } from "../../programs/registry/registry.js";
import { noteForAgent } from "../../runtime/call.js";
import type { Approval, Check, Program, Run, RunOptions, Runtime, Session } from "../../runtime/index.js";
import { type ApprovalStore, approvalCommand, approveForUser, isForUser } from "../approve.js";

export const RUN_PROGRAM = "run_program";

const GUIDE = `Runs JavaScript that calls the tools below, and gives what it returns. Do many steps in one program, and \
return only what you need.
The code is the body of an async function, without types. It has \`tools\`, and no imports, network, timers or console. \
Text that a tool gives may need JSON.parse. A call that fails, or that the policy denies, throws an Error with a \`reason\`.`;

/** A model that wraps its code in a function would otherwise take the work for done. */
const DID_NOTHING = {
  reason: "PROGRAM_ERROR",
  message: "It made no call and returned nothing. Write the body of a function, with no function around it.",
};

/** `tools` are the host's, under their names in the manifest. */
export function codeTool({ policy }: Runtime, tools: readonly HostTool[]): HostTool & { readonly description: string } {
  const code = { type: "string", description: "For example: const a = await tools.NAME({ id: 1 }); return a.total;" };
  return {
    name: RUN_PROGRAM,
    description: `${GUIDE}\n\n${declareTools(asDeclared(policy, tools))}`,
    inputSchema: { type: "object", properties: { code }, required: ["code"], additionalProperties: false },
  };
}

/** The accepted programs that the manifest declares as tools. It is that action by which their input is judged. */
export async function offeredPrograms({ policy }: Runtime, registry: string): Promise<HostTool[]> {
  if (!policy.programs) return [];
  const exact = new Set(policy.tools.flatMap(({ name, glob }) => (glob ? [] : name)));
  const tools = (await listPrograms(new Registry(registry), { policy })).flatMap((program) => {
    if (program.status !== "accepted" || !exact.has(program.name)) return [];
    const properties = Object.fromEntries(Object.entries(program.inputs).map(([name, { type }]) => [name, { type }]));
    return { name: program.name, description: program.description, inputSchema: { properties } };
  });
  return asDeclared(policy, tools);
}

/** Puts a call to the user. Undefined leaves the approval to be given another way. */
export type AskUser = (approval: Approval, check: Check) => boolean | undefined | PromiseLike<boolean | undefined>;

interface ProgramHost {
  readonly runtime: Runtime;
  readonly session: Session;
  /** Absent where no command can reach it. */
  readonly approvalStore?: ApprovalStore;
}

/** Runs a program for as long as the user answers what it waits for, and gives what the model is to read. */
export async function runForModel(
  { runtime, session, approvalStore }: ProgramHost,
  program: Program,
  options: RunOptions,
  ask: AskUser | undefined,
): Promise<{ result: unknown } | { stopped: string }> {
  let run = await session.run(program, options);
  while (run.status === "waiting") {
    const check = run.calls.at(-1) as Check;
    const approval = (await isForUser(runtime, check)) && (await runtime.approvals.get(run.approval as string));
    const isAllowed = approval ? await ask?.(approval, check) : undefined;
    if (!approval || typeof isAllowed !== "boolean") break;
    if (isAllowed) await approveForUser(runtime, check);
    // If it has lapsed meanwhile, the run asks anew.
    else await runtime.approvals.reject(approval.id).catch(() => {});
    run = await session.run(program, { ...options, id: run.id });
  }
  const isIdle = typeof program === "string" && run.status === "done" && run.calls.length === 0 && run.result === null;
  if (run.status === "done" && !isIdle) return { result: resultWithNotes(run) };
  return { stopped: whyNotDone(isIdle ? { ...run, error: DID_NOTHING } : run, approvalStore) };
}

/** For the model: a run's result, which becomes text if those who approved its calls wrote notes. */
function resultWithNotes({ result, calls }: Run): unknown {
  const notes = calls.flatMap(({ verdict, note }) => (verdict === "allow" && note ? noteForAgent(note) : []));
  return notes.length > 0
    ? [typeof result === "string" ? result : JSON.stringify(result), ...notes].join("\n\n")
    : result;
}

/** For the model: why a run has no result, and what it has done, so that nothing is done twice. */
function whyNotDone({ calls, error, approval = "" }: Run, store: ApprovalStore | undefined): string {
  const counts = new Map<string, number>();
  for (const { tool, verdict } of calls) if (verdict === "allow") counts.set(tool, (counts.get(tool) ?? 0) + 1);
  const made = [...counts].map(([tool, count]) => `${count} of ${tool}`).join(", ") || "none";
  if (error) return `The program failed (${error.reason}). ${error.message} Calls that it made before: ${made}.`;
  const { tool, message } = calls.at(-1) as Run["calls"][number];
  const how = store ? `with \`${approvalCommand(approval, store)}\`` : `as ${approval}`;
  return (
    `The program waits at its call of ${tool}. ${message} A person can approve it ${how}. ` +
    `Then call this tool again with exactly the same arguments: it goes on from there. Calls made so far: ${made}.`
  );
}
