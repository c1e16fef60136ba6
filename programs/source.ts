import type { Program, RunHost } from "../runtime/session/run.js";
import { RunFailure } from "./failure.js";

const MAX_CODE_LENGTH = 2 ** 20;

/** The code to run. Only an accepted program has a name, and a list of the tools that it may call. */
export interface ProgramSource {
  readonly code: string;
  readonly name?: string;
  readonly tools?: readonly string[];
}

/** A program that is run by name is read and verified each time, so also when it goes on after an ask. */
export async function sourceOf(host: RunHost, program: Program): Promise<ProgramSource> {
  if (typeof program === "string") {
    if (program.length > MAX_CODE_LENGTH) throw new RunFailure("PROGRAM_ERROR", "The program is larger than 1 MiB.");
    return { code: program };
  }
  if (typeof program?.name !== "string" || typeof program.registry !== "string") {
    throw new TypeError("A program is its code, or { name, registry }.");
  }
  const [{ Registry }, { OBSTACLES, statusOf }] = await Promise.all([
    import("./registry/registry.js"),
    import("./registry/status.js"),
  ]);
  try {
    const entry = new Registry(program.registry).read(program.name);
    const status = await statusOf(entry, { policy: host.policy, store: host.store, now: host.now() });
    if (status !== "accepted") throw new Error(`The program ${entry.name} does not run. ${OBSTACLES[status]}`);
    return entry;
  } catch (error) {
    throw new RunFailure("PROGRAM_NOT_ACCEPTED", (error as Error).message);
  }
}
