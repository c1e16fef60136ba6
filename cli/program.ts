import { Command, CommanderError } from "commander";
import { EXIT_USAGE, Failure } from "./failure.js";

/** The bundler fills it in. */
declare const AHC_VERSION: string;

const COMMANDS = (
  "init validate build decide migrate simulate test explain coverage diff prove equiv tune draft " +
  "cost-profile cost-estimate hook proxy serve approvals audit sessions bench schema"
).split(" ");

async function main(): Promise<void> {
  const program = new Command("ahc").description("Compile a world manifest into a policy for an agent's tool calls.");
  program.version(AHC_VERSION).exitOverride();
  // Only the command that runs is loaded, which keeps start-up short.
  const chosen = COMMANDS.filter((name) => name === process.argv[2]);
  const wantsVersion = ["--version", "-V"].includes(process.argv[2] ?? "");
  for (const name of chosen.length > 0 || wantsVersion ? chosen : COMMANDS) {
    (await import(`./commands/${name}.ts`)).register(program);
  }
  await program.parseAsync();
}

// A reader such as `head` may leave before all is written.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

main().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_USAGE;
    return;
  }
  console.error(`ahc: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = error instanceof Failure ? error.exitCode : EXIT_USAGE;
});
