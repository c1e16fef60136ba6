import { Command, CommanderError } from "commander";
import { EXIT_FINDING, EXIT_USAGE, FindingError } from "./failure.js";

/** The build fills it in. */
declare const AHC_VERSION: string;

const COMMANDS = (
  "init validate build decide migrate simulate test explain coverage diff prove equiv fuzz tune draft " +
  "cost-profile cost-estimate learn hook doctor run program proxy sandbox serve console demo approvals audit log inventory sessions bench schema"
).split(" ");

async function run(): Promise<void> {
  // Node has put this in place of any bytes that are not UTF-8.
  const mended = process.argv.slice(2).findIndex((word) => word.includes("\ufffd"));
  if (mended >= 0) throw new Error(`argument ${mended + 1} is not valid UTF-8: check the terminal's encoding`);
  const program = new Command("ahc").description("Compile a world manifest into a policy for an agent's tool calls.");
  program.version(AHC_VERSION).exitOverride();
  // Only the command that runs is loaded, which keeps start-up short.
  const [, , first = ""] = process.argv;
  const wanted = COMMANDS.includes(first) ? [first] : ["--version", "-V"].includes(first) ? [] : COMMANDS;
  for (const { command } of await Promise.all(wanted.map((name) => import(`./commands/${name}.ts`))))
    program.addCommand(command);
  await program.parseAsync();
}

// A reader such as `head` may leave before all is written.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

// A failure is one line and an exit code.
run().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_USAGE;
    return;
  }
  console.error(`ahc: ${error instanceof Error ? error.message : String(error)}`);
  // After a bad line of input a finding is in doubt, and that exit code stands.
  process.exitCode = error instanceof FindingError ? process.exitCode || EXIT_FINDING : EXIT_USAGE;
});
