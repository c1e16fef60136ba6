import type { CommandRecord } from "../../parsed/records.js";

const names = (text: string): ReadonlySet<string> => new Set(text.split(" "));

/** They change no file but those that the parser lists as their `writes`. */
const READERS = names(
  "cat bat head tail less more nl tac wc grep egrep fgrep rg ag ack ls tree stat file du diff cmp comm cut sort tr " +
    "column od hexdump strings base64 md5sum sha1sum sha256sum shasum cksum jq yq yamllint test [ [[ realpath " +
    "readlink dirname basename echo printf cd pushd which type find fd sed gsed awk gawk mawk cp rsync tar zip dd " +
    "sudo env time timeout nice nohup command xargs",
);
const GIT_READERS = names("add blame cat-file check-ignore commit diff grep log ls-files shortlog show status");
export const REMOVERS = names("rm grm srm rmdir unlink rimraf del-cli trash trash-put shred wipe find mv ln");
export const COPIERS = names("cp rsync scp install");
/** On a folder these change nothing that is in it, or only so that the hook blocks. */
export const HARMLESS_ABOVE = names("mkdir touch chmod chown chgrp rmdir");
export const INTERPRETER =
  /^(?:python[\d.]*|node|nodejs|bun|deno|tsx|ruby|perl|php|lua|pwsh|powershell|[gm]?awk|ed|ex|n?vim?)$/;

export function gitVerb({ name, args }: CommandRecord): string | undefined {
  if (name !== "git") return undefined;
  return args.find((word, index) => !word.startsWith("-") && !/^-[cC]$/.test(args[index - 1] ?? ""));
}

export function isReader(command: CommandRecord): boolean {
  const { name, args } = command;
  if (name === "cp") return !args.some((word) => /^-[a-zA-Z]*[ls]|^--(?:link|symbolic)/.test(word));
  if (name === "tar")
    return !/^-?[a-zA-Z]*x/.test(args[0] ?? "") && !args.some((word) => /^(?:-[a-z]*x|--extract)/.test(word));
  if (name.endsWith("awk")) return !args.includes("inplace");
  return READERS.has(name) || GIT_READERS.has(gitVerb(command) ?? "");
}

/** Whether it writes to the files that it is given, whichever they turn out to be. */
export function isWriter({ name, args }: CommandRecord): boolean {
  const editsInPlace =
    /^(?:g?sed|perl|yq)$/.test(name) && args.some((word) => /^(?:-[a-zA-Z]*i|--in-?place)/.test(word));
  return editsInPlace || REMOVERS.has(name) || COPIERS.has(name) || ["tee", "dd", "truncate"].includes(name);
}
