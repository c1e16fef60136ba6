#!/usr/bin/env node
import { createRequire } from "node:module";
import { runPrecompiled } from "./precompiled.js";

/** The path of `quick-validate.ts` as bundled, which the bundler fills in. */
declare const AHC_QUICK_VALIDATE: string;

const load = createRequire(import.meta.url);
const [command, ...words] = process.argv.slice(2);

// The hook runs before every tool call, so it goes round the argument parser and the rest of the program.
if (command === "hook" && !(words.length === 1 && ["--help", "-h"].includes(words[0] ?? ""))) {
  try {
    (load("./hook/start.cjs") as typeof import("../integrations/claude-code/start.js")).runHook(words);
  } catch (error) {
    console.error(`ahc hook: cannot start: ${(error as Error).message}`);
    process.exitCode = 2;
  }
} else if (command === "validate" && !words.includes("--deep")) runPrecompiled(load.resolve(AHC_QUICK_VALIDATE));
else void import("./program.js");
