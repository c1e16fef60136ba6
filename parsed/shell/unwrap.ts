import { type Field, guessed, inside, isKnown, join, known, type Stream, split, unknown } from "./field.js";
import { readSearch } from "./find.js";
import { GIT_SETTINGS } from "./git.js";
import { hasOption, isAmong, optionValues, readArguments } from "./options.js";
import { wrapperNamed } from "./wrappers.js";

/** A command that another one runs: its words, or a line for a shell. */
export interface Wrapped {
  readonly words?: readonly Field[];
  readonly code?: Field;
  readonly env?: readonly Field[];
  readonly folder?: Field | undefined;
}

/** The words with each of `items` in the place of `marker`. */
function filled(words: readonly Field[], marker: string, items: readonly Field[]): Field[] {
  if (words.length * items.length > 1e6) throw new RangeError("The command expands too far");
  return words.flatMap((word) => {
    if (marker === "" || !word.text.includes(marker)) return [word];
    const around = word.text.split(marker, 64).map((text) => ({ ...word, text }));
    return items.map((item) => {
      const value = item.text === "" ? unknown(marker, item.sources) : item;
      return join(
        around.flatMap((part, index) => (index === 0 ? [part] : [value, part])),
        "",
      );
    });
  });
}

function quoted(field: Field): Field {
  return isKnown(field) ? { ...field, text: `'${field.text.replaceAll("'", "'\\''")}'` } : field;
}

function withItems(words: readonly Field[], items: readonly Field[]): Field[] {
  return words.some((word) => word.text.includes("{}")) ? filled(words, "{}", items) : [...words, ...items];
}

function inputItems(input: Stream | null): Field[] {
  const items = input?.content?.flatMap(split).filter((item) => item.text !== "") ?? [];
  return items.length > 0 ? items.map(guessed) : [unknown("", input?.sources)];
}

function wrappedByGit(args: readonly Field[]): Wrapped[] {
  const settings = readArguments(args, GIT_SETTINGS, true);
  const [subcommand, action, ...rest] = settings.operands;
  const lines = optionValues(settings, "-c").flatMap((setting) => {
    const [, key, value] =
      /^(alias\.[^=]*|core\.(?:pager|editor|sshcommand|fsmonitor))=(.+)/is.exec(setting.text) ?? [];
    if (key === undefined || value === undefined) return [];
    const text = value.startsWith("!") ? value.slice(1) : /^alias/i.test(key) ? `git ${value}` : value;
    const isCalled = key.toLowerCase() === `alias.${subcommand?.text.toLowerCase()}`;
    return [join([{ ...setting, text }, ...(isCalled ? settings.operands.slice(1) : [])], " ")];
  });
  if (subcommand?.text === "rebase") lines.push(...optionValues(readArguments(args, "-x --exec"), "-x --exec"));
  if (action?.text === "foreach") lines.push(join(readArguments(rest, "", true).operands, " "));
  const bisects = subcommand?.text === "bisect" && action?.text === "run";
  return [...lines.map((code) => ({ code })), ...(bisects ? [{ words: rest }] : [])];
}

function wrappedByFd(args: readonly Field[]): Wrapped[] {
  const end = args.findIndex((field) => isAmong(field.text, "-x -X --exec --exec-batch"));
  if (end < 0) return [];
  const [, ...starts] = readArguments(args.slice(0, end), "-e -t -d -E --extension --type --exclude").operands;
  const found = (starts.length > 0 ? starts : [known(".")]).map((start) => guessed(inside(start, known("**"))));
  return [{ words: withItems(args.slice(end + 1), found) }];
}

/** The commands that this one runs in its turn. */
export function wrappedBy(name: string, args: readonly Field[], input: Stream | null): Wrapped[] {
  if (name === "git") return wrappedByGit(args);
  if (name === "find") {
    const { commands, found } = readSearch(args);
    return commands.map((words) => ({ words: filled(words, "{}", found) }));
  }
  if (name === "fd") return wrappedByFd(args);
  const wrapper = wrapperNamed(name);
  if (!wrapper) return [];
  if (wrapper.after && !args.some(({ text }) => isAmong(text, wrapper.after))) return [];
  const valued = [wrapper.valued, wrapper.folder, wrapper.code].join(" ");
  let rest = args;
  if (wrapper.after) {
    const [subcommand, ...others] = readArguments(args, valued, true).operands;
    if (!isAmong(subcommand?.text ?? "", wrapper.after)) return [];
    rest = others;
  }
  const given = readArguments(rest, valued, true);
  if (hasOption(given, wrapper.idle)) return [];
  const folder = optionValues(given, wrapper.folder).at(-1);
  // `su root -c …` and `flock file -c …` have the option after the operand.
  const skips =
    (hasOption(given, "-u") && name === "runuser" ? 0 : (wrapper.skips ?? 0)) +
    (given.operands[0]?.text === "-" ? 1 : 0);
  const later = readArguments(given.operands.slice(skips), valued, true);
  const [code] = [
    given,
    later,
    ...(name === "nix-shell" || name === "su" ? [readArguments(rest, valued)] : []),
  ].flatMap((each) => optionValues(each, wrapper.code));
  if (code)
    return [{ code: name === "env" ? join([known("env"), code, ...given.operands.map(quoted)], " ") : code, folder }];

  const start = later.operands.findIndex((field) => !/^[^=/]+=/.test(field.text));
  const env = later.operands.slice(0, start < 0 ? undefined : start);
  const words = start < 0 ? [] : later.operands.slice(start);
  if (words.length === 0) {
    const startsShell = isAmong(name, "su parallel at batch") || hasOption(given, wrapper.shell);
    return startsShell ? [{ words: [known("sh")] }] : [];
  }
  if (name === "xargs") {
    const marker =
      optionValues(given, "-I -J --replace").at(-1)?.text || (hasOption(given, "-i --replace") ? "{}" : null);
    const items = inputItems(hasOption(given, "-a --arg-file") ? null : input);
    return [{ words: marker === null ? [...words, ...items] : filled(words, marker, items) }];
  }
  if (name === "parallel") {
    const end = words.findIndex((word) => word.text === ":::");
    const items = end < 0 ? inputItems(input) : words.slice(end + 1);
    const command = end < 0 ? words : words.slice(0, end);
    const lines = items.map((item) => withItems(command, [item]));
    return lines.map((line) => (/\s/.test(line[0]?.text ?? "") ? { code: join(line, " ") } : { words: line }));
  }
  if (wrapper.joins && !hasOption(given, "-x --exec")) return [{ code: join(words, " ") }];
  const [program, ...others] = words as [Field, ...Field[]];
  const text = wrapper.versioned ? program.text.replace(/(?<=.)@[^@/]*$/, "") : program.text;
  return [{ words: [{ ...program, text }, ...others], env, folder }];
}
