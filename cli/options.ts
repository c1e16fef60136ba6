import { InvalidArgumentError } from "commander";
import { ENGINE_NAMES } from "../backends/names.js";
import { option } from "./command.js";

// The options, and the parsers of their values, that several commands share.

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    const range = most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`Give a whole number, ${range}.`);
  };
}

/** A day. Node runs a timer at once if it is set for more than a few weeks. */
const MAX_SECONDS = 86_400;

export function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= MAX_SECONDS) return Number(text);
  throw new InvalidArgumentError(`Give a number of seconds above 0, up to ${MAX_SECONDS}.`);
}

/** For an option that may be given several times. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const BACKEND = option("--backend <name>", "the engine that decides", ENGINE_NAMES, "typescript");
export const APPROVE = option("--approve", "report each ask in an episode, then run the call as approved");
export const AS_JSON = option("--json", "report as JSON");
export const SOLVER_TIMEOUT = option(
  "--timeout <seconds>",
  "what the solver has not settled by then is undecided (default: 60)",
  seconds,
);
