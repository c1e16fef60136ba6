#!/usr/bin/env node
import { createRequire } from "node:module";

const [command, ...words] = process.argv.slice(2);

// The hook runs before every tool call, so it goes round the argument parser and the rest of the program.
if (command === "hook" && !(words.length === 1 && ["--help", "-h"].includes(words[0] ?? ""))) {
  try {
    const hook: typeof import("../integrations/claude-code/start.js") = createRequire(import.meta.url)(
      "./hook/start.cjs",
    );
    hook.runHook(words);
  } catch (error) {
    console.error(`ahc hook: cannot start: ${(error as Error).message}`);
    process.exitCode = 2;
  }
} else void import("./program.js");
