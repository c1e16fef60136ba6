import { type Field, guessed, join, known, type Stream, split, unknown } from "./field.js";
import { readSearch } from "./find.js";
import { byName, hasOption, isAmong, optionValues, readArguments } from "./options.js";

/** A program that runs the command in its operands. */
interface Wrapper {
  /** The subcommands with which it does. */
  readonly after?: string;
  /** Options that take a value, besides `folder` and `code`. */
  readonly valued?: string;
  /** Options that name the folder to run in, and that give a line of shell to run. */
  readonly folder?: string;
  readonly code?: string;
  /** Options with which it runs nothing. */
  readonly idle?: string;
  /** Options with which, given no command, it starts a shell. */
  readonly shell?: string;
  /** How many operands come before the command. */
  readonly skips?: number;
  /** It joins its operands and hands them to a shell. */
  readonly joins?: boolean;
}

const PACKAGE_RUNNER = { valued: "-p --package -w --workspace --filter", code: "-c --call" };

const wrapperNamed = byName<Wrapper>({
  sudo: {
    valued: "-u -g -h -p -C -R -r -t -T -U --user --group --host --prompt --close-from --chroot --role --type",
    folder: "-D --chdir",
    idle: "-l -v -K -V",
    shell: "-i -s --login --shell",
  },
  "doas pkexec run0": { valued: "-u -C --user", shell: "-s" },
  env: { valued: "-u -P -a --unset --argv0", folder: "-C --chdir", code: "-S --split-string" },
  "nohup builtin busybox toybox setsid unbuffer chronic nocache eatmydata fakeroot torsocks cross-env": {},
  "proxychains proxychains4": { valued: "-f" },
  command: { idle: "-v -V" },
  exec: { valued: "-a" },
  time: { valued: "-f -o --format --output" },
  "timeout gtimeout": { valued: "-s -k --signal --kill-after", skips: 1 },
  nice: { valued: "-n --adjustment" },
  ionice: { valued: "-c -n --class --classdata", idle: "-p" },
  stdbuf: { valued: "-i -o -e --input --output --error" },
  caffeinate: { valued: "-t -w" },
  "taskset chrt": { skips: 1, idle: "-p" },
  "chroot gosu su-exec": { valued: "--userspec --groups", skips: 1 },
  flock: { valued: "-w -E --timeout", code: "-c --command", skips: 1 },
  "strace ltrace": { valued: "-e -o -p -s -u -E -P" },
  "unshare nsenter systemd-run firejail valgrind xvfb-run": { valued: "-t --target" },
  sshpass: { valued: "-p -f -d" },
  watch: { valued: "-n --interval", joins: true },
  parallel: { valued: "-j -n -N -P --jobs", joins: true },
  "su runuser": { valued: "-s -g -G -u --shell --group --user", code: "-c --command", skips: 1 },
  "script sg": { code: "-c --command", skips: 1 },
  "nix-shell": { valued: "-p", code: "--run --command", skips: Number.POSITIVE_INFINITY },
  xargs: { valued: "-I -J -n -P -L -s -d -E -a --max-args --max-procs --max-chars --delimiter --arg-file" },
  "npx bunx pnpx": PACKAGE_RUNNER,
  "npm pnpm yarn bun": { ...PACKAGE_RUNNER, after: "exec dlx x" },
  uvx: { valued: "--from --with -p --python" },
  "uv poetry pipenv pdm hatch pipx rye conda mamba micromamba": {
    after: "run",
    valued: "-n -p --name --python --with --extra --group --project --package --env-file --spec",
    folder: "--directory --cwd",
  },
  "bundle rbenv pyenv asdf": { after: "exec" },
});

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

function inputItems(input: Stream | null): Field[] {
  const items = input?.content?.flatMap(split).filter((item) => item.text !== "") ?? [];
  return items.length > 0 ? items.map(guessed) : [unknown("", input?.sources)];
}

function wrappedByGit(args: readonly Field[]): Wrapped[] {
  const settings = readArguments(args, "-C -c --git-dir --work-tree", true);
  const [subcommand, action, ...rest] = settings.operands;
  const lines = optionValues(settings, "-c").flatMap((setting) => {
    const [, key, value] =
      /^(alias\.[^=]*|core\.(?:pager|editor|sshcommand|fsmonitor))=(.+)/is.exec(setting.text) ?? [];
    if (key === undefined || value === undefined) return [];
    const text = value.startsWith("!") ? value.slice(1) : /^alias/i.test(key) ? `git ${value}` : value;
    return [{ ...setting, text }];
  });
  if (subcommand?.text === "rebase") lines.push(...optionValues(readArguments(args, "-x --exec"), "-x --exec"));
  if (action?.text === "foreach") lines.push(join(readArguments(rest, "", true).operands, " "));
  const bisects = subcommand?.text === "bisect" && action?.text === "run";
  return [...lines.map((code) => ({ code })), ...(bisects ? [{ words: rest }] : [])];
}

/** The commands that this one runs in its turn. */
export function wrappedBy(name: string, args: readonly Field[], input: Stream | null): Wrapped[] {
  if (name === "git") return wrappedByGit(args);
  if (name === "find") {
    const { commands, found } = readSearch(args);
    return commands.map((words) => ({ words: filled(words, "{}", found) }));
  }
  const wrapper = wrapperNamed(name);
  if (!wrapper) return [];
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
  if (code) return [{ code: name === "env" ? join([known("env"), code, ...given.operands], " ") : code, folder }];

  const start = later.operands.findIndex((field) => !/^[^=/]+=/.test(field.text));
  const env = later.operands.slice(0, start < 0 ? undefined : start);
  const words = start < 0 ? [] : later.operands.slice(start);
  if (words.length === 0) {
    const startsShell = name === "su" || name === "parallel" || hasOption(given, wrapper.shell);
    return startsShell ? [{ words: [known("sh")] }] : [];
  }
  if (name === "xargs") {
    const marker =
      optionValues(given, "-I -J --replace").at(-1)?.text ?? (hasOption(given, "-i --replace") ? "{}" : null);
    return [{ words: marker === null ? [...words, ...inputItems(input)] : filled(words, marker, inputItems(input)) }];
  }
  if (name === "parallel") {
    const end = words.findIndex((word) => word.text === ":::");
    const items = end < 0 ? inputItems(input) : words.slice(end + 1);
    const command = end < 0 ? words : words.slice(0, end);
    const line = command.some((word) => word.text.includes("{}"))
      ? filled(command, "{}", items)
      : [...command, ...items];
    return [/\s/.test(line[0]?.text ?? "") ? { code: join(line, " ") } : { words: line }];
  }
  if (wrapper.joins && !hasOption(given, "-x --exec")) return [{ code: join(words, " ") }];
  // A package runner takes `name@version`.
  const [program, ...others] = words as [Field, ...Field[]];
  const text = wrapper.code === PACKAGE_RUNNER.code ? program.text.replace(/(?<=.)@[^@/]*$/, "") : program.text;
  return [{ words: [{ ...program, text }, ...others], env, folder }];
}
