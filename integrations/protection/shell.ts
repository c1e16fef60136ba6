import { existsSync } from "node:fs";
import { posix } from "node:path";
import type { Dict } from "../../ir/data.js";
import type { CommandRecord, ShellRecord } from "../../parsed/records.js";
import type { OwnFile, OwnFiles } from "./own-files.js";
import { pathFacts } from "./paths.js";

const AHC = /(?:^|[\\/])ahc(?:-policy)?(?:@[^/]*|\.(?:c?js|cmd|exe|ps1))?$/i;

const isOperand = (word: string): boolean => !word.startsWith("-");

/** What the command passes to ahc, if it runs it: directly, or through `node`, `npx` or the like. */
function runOfAhc({ name, args: all }: CommandRecord): Dict | undefined {
  const index = [name, ...all].findIndex((word) => AHC.test(word));
  if (index < 0) return undefined;
  const args = all.slice(index);
  const [command = "", verb = ""] = args.filter(isOperand);
  return { args, command, verb };
}

/** The parser cannot tell whether `cp ahc.yaml draft.yaml` copies into a folder, so it lists both. */
function isInsideCopy(path: string, { name, writes }: CommandRecord): boolean {
  const target = posix.dirname(path);
  return (
    name === "cp" &&
    writes.some(({ text }) => text === target) &&
    posix.extname(target) !== "" &&
    !existsSync(`${target}/`)
  );
}

function commandFacts(command: CommandRecord, files: OwnFiles): Dict {
  const { name, args, calls, dynamic, redirected, fedBy, paths, writes } = command;
  // Programs take a setting or a folder after these two, before their verb.
  const verbAt = args.findIndex((word, index) => isOperand(word) && !/^-[cC]$/.test(args[index - 1] ?? ""));
  return {
    name,
    args,
    text: args.join(" "),
    verb: args[verbAt] ?? "",
    operands: args.slice(verbAt + 1).filter(isOperand),
    calls: calls.map((call) => call.slice(call.lastIndexOf(".") + 1)),
    dynamic,
    fed: fedBy.length > 0,
    redirectsUnseen: redirected && writes.length === 0,
    codeMentionsFile: files.isMentionedIn(args.filter((word) => /[\s("']/.test(word)).join("\n")),
    // A search of a whole tree matches every file, and reads none of them for that.
    paths: paths.flatMap(({ text }) =>
      pathFacts(text, files, command, text.includes("**") ? [] : files.matching(text)),
    ),
    writes: writes
      .filter(({ text }) => !isInsideCopy(text, command))
      .flatMap(({ text }) => pathFacts(text, files, command)),
    ahc: runOfAhc(command) ?? null,
  };
}

export function lineFacts({ text, opaque, commands }: ShellRecord, files: OwnFiles): Dict {
  const mentionsFile = files.isMentionedIn(text);
  const isClosed = ({ kind }: OwnFile): boolean => kind !== "manifest" && kind !== "settings";
  const mentionsOnlySettings = mentionsFile && !files.isMentionedIn(text, files.all.filter(isClosed));
  return {
    text,
    opaque,
    mentionsFile,
    mentionsOnlySettings,
    commands: commands.map((command) => commandFacts(command, files)),
  };
}
