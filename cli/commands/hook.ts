import type { Command } from "commander";
import { Failure } from "../failure.js";

/** For the help alone: `main.ts` starts the hook before this parser is loaded. */
export function register(program: Command): void {
  program
    .command("hook <manifest>")
    .description("Answer one hook event of a coding agent on stdin. Every failure exits 2, which blocks the call.")
    .option("--state <folder>", "the folder of the sessions and their audit log (default: the variable AHC_STATE)")
    .option("--agent <name>", "whose event it is (default: claude-code)")
    .action(() => {
      throw new Failure("hook must be the first word after ahc");
    });
}
