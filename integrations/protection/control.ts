import type { FeederRecord } from "../../parsed/records.js";

const AHC = /(?:^|[\\/])ahc(?:-policy)?(?:@[^/]*|\.(?:c?js|cmd|exe|ps1))?$/i;
/** Whatever the program is called, and in code for other languages too. */
const CONTROL_WORDS = /\b(?:approvals\W{1,8}(?:approve|reject|enroll|revoke)|sessions\W{1,8}resume)\b/;
/** `hook` could forge the user's words, and `serve` answers approvals. */
const CONTROL_COMMANDS = ["approvals", "sessions", "hook", "serve"];

export function hasControlWords(text: string): boolean {
  return CONTROL_WORDS.test(text);
}

/** What the command passes to ahc, if it runs it: directly, or through `node`, `npx` or the like. */
export function wordsForAhc({ name, args }: FeederRecord): readonly string[] | undefined {
  if (AHC.test(name)) return args;
  const index = args.findIndex((word) => AHC.test(word));
  return index < 0 ? undefined : args.slice(index + 1);
}

/** Whether ahc, given these words, would rewrite a manifest, or act as the operator or as Claude Code. */
export function isControl(words: readonly string[]): boolean {
  const [command = "", verb = ""] = words.filter((word) => !word.startsWith("-"));
  if (/[$`]/.test(command)) return true;
  if (words.length <= 3 && words.at(-1) === "--help") return false;
  if (command === "tune") return words.includes("--apply");
  if (command === "init") return words.some((word) => word === "--force" || word === "--claude-code");
  return CONTROL_COMMANDS.includes(command) && (command === "hook" || verb !== "list");
}
