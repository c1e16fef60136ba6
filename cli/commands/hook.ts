import type { Command } from "commander";
import { Failure } from "../failure.js";
import { withStateOptions } from "../state.js";

/** For the help alone: `main.ts` starts the hook before this parser is loaded. */
export function register(program: Command): void {
  const command = program
    .command("hook [manifest]")
    .description("Answer one hook event of a coding agent on stdin. Every failure exits 2, which blocks the call.")
    .option("--agent <name>", "whose event it is: claude-code (default), codex, gemini, copilot, opencode or cursor")
    .option("--user", "block if the user's own manifest is missing")
    .option("--observe", "log each decision, and enforce none");
  withStateOptions(command).action(() => {
    throw new Failure("hook must be the first word after ahc");
  });
}
