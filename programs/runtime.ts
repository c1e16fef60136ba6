import { Runtime, type RuntimeOptions } from "../runtime/runtime.js";
import type { Executor } from "../runtime/session/run.js";

const executeOnUse: Executor = async (...run) => (await import("./execute.js")).execute(...run);

/** A runtime whose sessions can run programs. Nothing of the sandbox is loaded until one does. */
export function createRuntime(options: RuntimeOptions): Runtime {
  return new Runtime(options, { execute: executeOnUse });
}
