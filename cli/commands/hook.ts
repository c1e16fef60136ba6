import { defineCommand, option } from "../command.js";
import { withStateOptions } from "../state.js";

const OPTIONS = [
  option("--agent <name>", "whose event it is: claude-code (default), codex, gemini, copilot, opencode or cursor"),
  option("--user", "block if the user's own manifest is missing"),
  option("--observe", "log each decision, and enforce none"),
];

/** For the help alone: `main.ts` starts the hook before this parser is loaded. */
export const command = withStateOptions(defineCommand("hook", OPTIONS))
  .description("Answer one hook event of a coding agent on stdin. Every failure exits 2, which blocks the call.")
  .argument("[manifest]")
  .action(() => {
    throw new Error("hook must be the first word after ahc");
  });
