import { runProgram } from "./run.js";

const COMMANDS = (
  "init validate build decide migrate simulate test explain coverage diff prove equiv fuzz tune draft " +
  "cost-profile cost-estimate hook proxy serve approvals audit sessions bench schema"
).split(" ");

// Only the command that runs is loaded, which keeps start-up short.
const [, , first = ""] = process.argv;
const wanted = COMMANDS.includes(first) ? [first] : ["--version", "-V"].includes(first) ? [] : COMMANDS;
runProgram(wanted.map((name) => import(`./commands/${name}.ts`)));
