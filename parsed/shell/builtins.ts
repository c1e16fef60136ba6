import type { ShellFrame } from "./analysis.js";
import { type Field, guessed, join, known, unknown } from "./field.js";
import { enter } from "./locate.js";
import { byName, hasOption, optionValues, readArguments, sliceField } from "./options.js";
import { expandTilde, folderField } from "./parameters.js";
import { runCode, runShellScript } from "./scripts.js";
import { assign, doubt, type Ending, outcome, type ShellState } from "./state.js";

type Builtin = (args: readonly Field[], frame: ShellFrame) => Ending;

function moved(from: ShellState, to: ShellState): Ending {
  const variables = new Map([...to.variables].filter(([name]) => name !== "PWD" && name !== "OLDPWD"));
  return { succeeded: { ...to, variables, previous: from.folders }, failed: from, output: null };
}

function changeFolder(args: readonly Field[], frame: ShellFrame): Ending {
  const { state } = frame;
  const [folder = expandTilde("~", frame)] = readArguments(args).operands;
  return moved(
    state,
    folder.text === "-" ? { ...state, folders: state.previous } : enter(folder, state, frame.analysis),
  );
}

function pushFolder(args: readonly Field[], frame: ShellFrame): Ending {
  const { state } = frame;
  const rotates = args.length !== 1 || /^[+-]/.test(args[0]?.text ?? "");
  if (rotates) return moved(state, { ...state, folders: [...state.folders, null], saved: null });
  const saved = { folders: state.folders, below: state.saved };
  // A later `popd` must find what was saved even where this may have failed.
  return changeFolder(args, { ...frame, state: { ...state, saved } });
}

function popFolder(args: readonly Field[], { state }: ShellFrame): Ending {
  const saved = args.length === 0 ? state.saved : null;
  return moved(state, { ...state, folders: saved?.folders ?? [null], saved: saved?.below ?? null });
}

function declare(args: readonly Field[], { state, analysis }: ShellFrame): Ending {
  const given = readArguments(args);
  // A name reference lets any later assignment change another variable.
  if (hasOption(given, "-n")) analysis.opaque = true;
  const isPlain = !hasOption(given, "-a -A -i -l -u");
  const assigned = given.operands.reduce((current, field) => {
    const name = /^\w+(?==)/.exec(field.text)?.[0];
    if (name === undefined) return doubt(current, (each) => field.text.startsWith(each) || field.certainty !== "known");
    const value = sliceField(field, name.length + 1);
    return assign(current, name, [isPlain ? value : guessed(value)]);
  }, state);
  return outcome(assigned);
}

function read(args: readonly Field[], { state, input }: ShellFrame): Ending {
  const given = readArguments(args, "-a -d -n -N -p -t -u -i");
  const names = [...given.operands, ...optionValues(given, "-a")].map((field) => field.text);
  const sources = input?.sources ?? [];
  const lines = input?.content?.map((line) => ({ ...guessed(line), text: line.text.trim(), sources }));
  return outcome(
    names.reduce((current, name) => assign(current, name, lines ?? [unknown(`$${name}`, sources)]), state),
  );
}

function forget(args: readonly Field[], { state }: ShellFrame): Ending {
  const names = args.map((field) => field.text).filter((name) => state.variables.has(name));
  return outcome(names.reduce((current, name) => assign(current, name, [unknown(`$${name}`)]), state));
}

function setParameters(args: readonly Field[], { state }: ShellFrame): Ending {
  const { operands } = readArguments(args, "-o", true);
  return outcome(operands.length > 0 ? assign(state, "@", operands.map(guessed)) : state);
}

function unescaped(field: Field): Field {
  return guessed({ ...field, text: field.text.replace(/\\[n0]/g, "\n") });
}

function printFormatted(args: readonly Field[], frame: ShellFrame): Ending {
  const given = readArguments(args, "-v", true);
  const [format = known(""), ...values] = given.operands;
  const line = format.text.split(/%[sb]/).flatMap((text, index, all) => {
    const value = index + 1 < all.length ? values[index] : undefined;
    return [{ ...format, text }, ...(value ? [value] : [])];
  });
  const output = [join(line, ""), ...values.slice(Math.floor(line.length / 2))].map(unescaped);
  const [variable] = optionValues(given, "-v");
  return variable ? outcome(assign(frame.state, variable.text, output)) : outcome(frame.state, output);
}

function defineAliases(args: readonly Field[], frame: ShellFrame): Ending {
  for (const field of args) {
    const equals = field.text.indexOf("=");
    if (equals < 0) continue;
    runCode(sliceField(field, equals + 1), frame);
    frame.analysis.aliases.add(field.text.slice(0, equals));
  }
  return outcome(frame.state);
}

function trap(args: readonly Field[], frame: ShellFrame): Ending {
  const [code, signal] = readArguments(args, "", true).operands;
  if (code && signal && code.text !== "-") runCode(code, frame);
  return outcome(frame.state);
}

function source(args: readonly Field[], frame: ShellFrame): Ending {
  runShellScript(args, frame);
  return outcome(doubt(frame.state, (name) => name !== "HOME" && name !== "IFS"));
}

function jump(_args: readonly Field[], { state, analysis }: ShellFrame): Ending {
  analysis.jumps.push(state);
  return outcome(state);
}

/** The commands that change the shell itself, or whose output can be told. */
export const builtinNamed = byName<Builtin>({
  "cd chdir": changeFolder,
  pushd: pushFolder,
  popd: popFolder,
  "export declare typeset local readonly": declare,
  "read mapfile readarray": read,
  "unset getopts": forget,
  set: setParameters,
  shift: (_args, { state }) =>
    outcome(assign(state, "@", (state.variables.get("@") ?? [unknown("$@")]).slice(1).map(guessed))),
  alias: defineAliases,
  trap,
  "source .": source,
  eval: (args, frame) => runCode(join(args.slice(args[0]?.text === "--" ? 1 : 0), " "), frame),
  exit: (_args, { state }) => outcome({ ...state, ended: true }),
  "break continue return": jump,
  printf: printFormatted,
  echo: (args, { state }) =>
    outcome(state, [unescaped(join(args.slice(/^-[neE]+$/.test(args[0]?.text ?? "") ? 1 : 0), " "))]),
  pwd: (_args, { state }) => outcome(state, [folderField(state.folders) ?? unknown("$PWD")]),
  "which command": (args, { state }) => outcome(state, args.slice(-1).map(guessed)),
  "cat tee": (_args, { state, input }) => outcome(state, input?.content?.map(guessed) ?? null),
});
