#!/usr/bin/env node
import { runHook } from "../integrations/hook/client.js";

const [command, ...words] = process.argv.slice(2);
const wantsHelp = words.length === 1 && ["--help", "-h"].includes(words[0] ?? "");

// The hook runs before every tool call, so it goes round the argument parser and the rest of the program.
if (command === "hook" && !wantsHelp) runHook(__filename, words);
else void import("./program.js");
