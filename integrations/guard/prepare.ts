import { homedir } from "node:os";
import { type Dict, isDict } from "../../ir/data.js";
import { MAX_REQUEST_DEPTH } from "../../ir/limits.js";
import type { Policy } from "../../ir/policy.js";
import { type CallFolders, callPreparer, type HandedCall, type Prepare } from "../local/local-call.js";
import type { GuardOptions } from "./options.js";

/** A call as a framework knows it. */
export interface FrameworkCall {
  readonly id: string;
  readonly tool: string;
  readonly input: unknown;
}

function isPlain(value: unknown): value is Dict {
  const prototype = isDict(value) && Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** A copy in which a `Date`, a `URL` and the like are their JSON. A `Map` stays, for the session to refuse. */
function asJson(value: unknown, levels = MAX_REQUEST_DEPTH): unknown {
  if (typeof value !== "object" || value === null || levels === 0) return value;
  if (Array.isArray(value)) return value.map((item) => asJson(item, levels - 1));
  if (!isPlain(value)) return "toJSON" in value && typeof value.toJSON === "function" ? value.toJSON() : value;
  const copy: Record<string, unknown> = { ...value };
  for (const name in copy) if (typeof copy[name] === "object") copy[name] = asJson(copy[name], levels - 1);
  return copy;
}

/** Only a server knows which arguments are paths, so it is told where they start. */
function serverPreparer(local: CallFolders | undefined): Prepare {
  return (tool, args) => {
    const context = local && { ...local, cwd: local.cwd ?? process.cwd(), home: local.home ?? homedir() };
    return { call: { tool, args, context }, handed: args };
  };
}

/** Gives the function that turns a framework's call into the one to check, and the input to hand to the tool. */
export function frameworkPreparer(options: GuardOptions): (call: FrameworkCall) => Promise<HandedCall> {
  const { runtime, session, context, local = {} } = options;
  const folders = local || undefined;
  let paths: { readonly policy?: Policy; readonly resolve: Prepare } = { resolve: serverPreparer(folders) };
  return async ({ id, tool, input }) => {
    if (!isPlain(input)) return { call: { tool, args: input as Dict }, handed: input as Dict };
    const { policy } = runtime;
    if (policy && paths.policy !== policy) paths = { policy, resolve: callPreparer(policy, folders) };
    // A folder that the context names may be a link.
    const known = policy?.context.length ? await session.context() : undefined;
    const { call, handed } = paths.resolve(tool, input, known);
    const args = asJson(call.args) as Dict;
    // A copy, so that what runs is what was checked.
    const facts = context && (await context({ id, tool, args: structuredClone(args) }));
    if (facts !== undefined && !isPlain(facts)) throw new TypeError("The context function must give a plain object.");
    const alternatives = call.alternatives?.map((other) => ({ ...other, args: asJson(other.args) as Dict }));
    return {
      call: { tool, args, context: facts ? { ...facts, ...call.context } : call.context, alternatives },
      handed,
    };
  };
}
