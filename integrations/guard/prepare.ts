import { homedir } from "node:os";
import { type Dict, isDict } from "../../ir/data.js";
import { MAX_REQUEST_DEPTH } from "../../ir/limits.js";
import type { Policy } from "../../ir/policy.js";
import { callPreparer, type Prepare, type ResolvedCall } from "../local/local-call.js";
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

/** Turns a framework's call into the one to check, and the input to hand to the tool. */
export class Preparer {
  readonly #options: GuardOptions;
  #paths: { readonly policy: Policy; readonly prepare: Prepare } | undefined;

  constructor(options: GuardOptions) {
    this.#options = options;
  }

  async prepare({ id, tool, input }: FrameworkCall): Promise<ResolvedCall> {
    const { runtime, session, context } = this.#options;
    if (!isPlain(input)) return { call: { tool, args: input as Dict }, handed: input as Dict };
    // A folder that the context names may be a link.
    const known = runtime.policy?.context.length ? await session.context() : undefined;
    const { call, handed } = this.#resolvePaths(tool, input, known);
    const args = asJson(call.args) as Dict;
    // A copy, so that what runs is what was checked.
    const facts = context && (await context({ id, tool, args: structuredClone(args) }));
    if (facts !== undefined && !isPlain(facts)) throw new TypeError("The context function must give a plain object.");
    const alternatives = call.alternatives?.map((other) => ({ ...other, args: asJson(other.args) as Dict }));
    return {
      call: { tool, args, context: facts ? { ...facts, ...call.context } : call.context, alternatives },
      handed,
    };
  }

  #resolvePaths(tool: string, args: Dict, context: Dict | undefined): ResolvedCall {
    const { runtime, local = {} } = this.#options;
    const { policy } = runtime;
    if (!policy) {
      // Only the server knows which arguments are paths, so it is told where they start.
      const folders = local ? { ...local, cwd: local.cwd ?? process.cwd(), home: local.home ?? homedir() } : undefined;
      return { call: { tool, args, context: folders }, handed: args };
    }
    if (this.#paths?.policy !== policy) this.#paths = { policy, prepare: callPreparer(policy, local || undefined) };
    return this.#paths.prepare(tool, args, context);
  }
}
