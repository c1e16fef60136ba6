import { InvalidArgumentError, Option } from "commander";

// What the commands that use the solver share.

export interface SolvingOptions {
  readonly json?: boolean;
  readonly timeout?: number;
}

const MAX_SECONDS = 86_400;

export function timeoutOption(): Option {
  return new Option(
    "--timeout <seconds>",
    "what the solver has not settled by then is undecided (default: 60)",
  ).argParser((text) => {
    if (Number(text) > 0 && Number(text) <= MAX_SECONDS) return Number(text);
    throw new InvalidArgumentError(`Give a number of seconds above 0, up to ${MAX_SECONDS}.`);
  });
}
