import type { Command } from "commander";
import { Failure } from "../failure.js";
import { withStateOptions } from "../state.js";

/** For the help alone: `main.ts` starts the hook before this parser is loaded. */
export function register(program: Command): void {
  const command = program
    .command("hook <manifest>")
    .description("Answer one hook event of a coding agent on stdin. Every failure exits 2, which blocks the call.")
    .option("--agent <name>", "whose event it is (default: claude-code)");
  withStateOptions(command).action(() => {
    throw new Failure("hook must be the first word after ahc");
  });
}
