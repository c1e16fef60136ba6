import { Command, CommanderError } from "commander";
import { EXIT_USAGE, Failure } from "./failure.js";

/** The bundler fills it in. */
declare const AHC_VERSION: string;

interface CommandModule {
  register(program: Command): void;
}

async function parse(modules: readonly (CommandModule | Promise<CommandModule>)[]): Promise<void> {
  const program = new Command("ahc").description("Compile a world manifest into a policy for an agent's tool calls.");
  program.version(AHC_VERSION).exitOverride();
  for (const { register } of await Promise.all(modules)) register(program);
  await program.parseAsync();
}

/** Runs the command line with these commands. A failure is one line and an exit code. */
export function runProgram(modules: readonly (CommandModule | Promise<CommandModule>)[]): void {
  // A reader such as `head` may leave before all is written.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
    process.exit();
  });

  parse(modules).catch((error: unknown) => {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : EXIT_USAGE;
      return;
    }
    console.error(`ahc: ${error instanceof Error ? error.message : String(error)}`);
    process.exitCode = error instanceof Failure ? error.exitCode : EXIT_USAGE;
  });
}
