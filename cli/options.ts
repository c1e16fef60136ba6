import { InvalidArgumentError, Option } from "commander";
import { ENGINE_NAMES } from "../backends/names.js";

export function backendOption(choices: readonly string[] = ENGINE_NAMES): Option {
  return new Option("--backend <name>", "the engine that decides").choices(choices).default("typescript");
}

export function approveOption(): Option {
  return new Option("--approve", "report each ask in an episode, then run the call as approved");
}

/** Gives the parser of an option's value. */
export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    const range = most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`Give a whole number, ${range}.`);
  };
}

/** The parser of an option that may be given several times. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
