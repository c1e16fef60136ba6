#!/usr/bin/env node
const [command, ...words] = process.argv.slice(2);

// The hook runs before every tool call, so it goes round the argument parser and the rest of the program.
if (command === "hook" && !(words.length === 1 && ["--help", "-h"].includes(words[0] ?? ""))) {
  const hook = "./hook.js";
  import(hook).then(
    ({ runHook }) => runHook(words),
    (error: Error) => {
      console.error(`ahc hook: cannot start: ${error.message}`);
      process.exitCode = 2;
    },
  );
} else void import("./program.js");
