import { refuseUnknownOptions } from "../ir/options.js";
import { REMEMBERED_CALLS } from "../runtime/session/calls.js";
import type { RunLimits, RunOptions } from "../runtime/session/run.js";

const RANGES: Readonly<Record<keyof RunLimits, { usual: number; least: number; most: number }>> = {
  timeoutSeconds: { usual: 30, least: 0.001, most: 7 * 24 * 3600 },
  // With more under way at once, the session would forget the first before its result came.
  maxCalls: { usual: 1000, least: 0, most: REMEMBERED_CALLS },
  maxMemoryMiB: { usual: 128, least: 16, most: 2048 },
  maxResultBytes: { usual: 2 ** 20, least: 4, most: 2 ** 28 },
};
const OTHER_OPTIONS = { tools: true, input: true, id: true, signal: true, adapter: true };

/** The limits of a run. It refuses options that are not valid. */
export function limitsOf(options: RunOptions): RunLimits {
  refuseUnknownOptions<object>("run", options, { ...OTHER_OPTIONS, ...RANGES });
  if (typeof options.tools !== "object" || options.tools === null) {
    throw new TypeError("run needs tools: an object with a function for each tool.");
  }
  const limit = (name: keyof RunLimits): number => {
    const { usual, least, most } = RANGES[name];
    const value = options[name] ?? usual;
    if (typeof value === "number" && value >= least && value <= most) return value;
    throw new RangeError(`${name} must be a number from ${least} to ${most}.`);
  };
  return {
    timeoutSeconds: limit("timeoutSeconds"),
    maxCalls: limit("maxCalls"),
    maxMemoryMiB: Math.floor(limit("maxMemoryMiB")),
    maxResultBytes: limit("maxResultBytes"),
  };
}
