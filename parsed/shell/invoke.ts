import { deeper, type ShellFrame, withJumps } from "./analysis.js";
import { builtinNamed } from "./builtins.js";
import { baseName, type Field, isKnown, known } from "./field.js";
import { readSearch } from "./find.js";
import { isDefaultProgram, isInToolFolder } from "./idioms.js";
import { enter } from "./locate.js";
import { NOTHING, namedBy } from "./operands.js";
import { isAmong } from "./options.js";
import { addRecord } from "./record.js";
import { inlineCodeOf, runCode, runFile, runInterpreter } from "./scripts.js";
import { after, assign, type Ending, merge, outcome } from "./state.js";
import { store } from "./stored.js";
import { type Wrapped, wrappedBy } from "./unwrap.js";

const PROGRAM_FOLDERS = ["/usr/local/bin", "/usr/bin"];

function runWrapped({ words = [], code, env = [], folder }: Wrapped, outer: ShellFrame): Ending {
  const state = folder ? enter(folder, outer.state, outer.analysis) : outer.state;
  const frame = { ...deeper(outer), state, env: [...outer.env, ...env] };
  return code ? runCode(code, frame) : invoke(words, frame);
}

/** What inline code seems to run. Such code can always run more, so what is unknown in it makes the line no less clear. */
function runGuesses(commands: readonly Wrapped[], frame: ShellFrame): void {
  const { opaque } = frame.analysis;
  for (const command of commands) runWrapped(command, { ...frame, input: null, targets: [] });
  frame.analysis.opaque = opaque;
}

function callFunction(name: string, args: readonly Field[], frame: ShellFrame): Ending | null {
  const { analysis, state } = frame;
  const body = analysis.functions.get(name);
  if (!body) return null;
  analysis.uncalled.delete(body);
  analysis.spend(body.end - body.pos);
  const end = withJumps(analysis, () =>
    after(frame.analysis.walker.walk(body, { ...frame, state: assign(state, "@", args) })),
  );
  // Its variables may have been local, and its definition may not have been reached.
  return outcome(merge(state, end));
}

/** Lists a command whose words are expanded, and all that it runs. */
export function invoke(words: readonly Field[], frame: ShellFrame): Ending {
  const { analysis, state } = frame;
  const [program, args] = [words[0], words.slice(1)];
  if (!program) return outcome(state);
  // Some file systems find a program in any letter case.
  const name = baseName(program.text).toLowerCase();
  const start = analysis.commands.length;
  const wrapped = wrappedBy(name, args, frame.input);
  const isOnlyWrapper = wrapped.length > 0 && !isAmong(name, "find fd git");
  const named = isOnlyWrapper ? NOTHING : namedBy(name, args, frame);
  const isPath = program.text.includes("/");
  const inline = inlineCodeOf(name, args, frame);
  const command = addRecord(words, frame, named, inline?.calls);
  const isNamed = isKnown(program) || isInToolFolder(program, frame) || isDefaultProgram(program, frame);
  if (!isNamed || program.glob || analysis.aliases.has(program.text)) analysis.addUnknown(program.sources);

  // What `find` runs gets its findings.
  const input = isAmong(name, "find fd") ? { sources: analysis.sourcesSince(start), content: null } : frame.input;
  const results = wrapped.map((each) => runWrapped(each, { ...frame, input }));
  if (results[0] && isAmong(name, "command builtin time")) return results[0];
  if (isOnlyWrapper) return outcome(state, results[0]?.output);

  const files = isPath
    ? [program]
    : analysis.files.size > 0
      ? PROGRAM_FOLDERS.map((folder) => known(`${folder}/${name}`))
      : [];
  for (const file of files) runFile(file, args, frame, "own");
  runInterpreter(name, args, frame);
  if (inline) runGuesses(inline.commands, frame);
  const builtin = callFunction(program.text, args, frame) ?? builtinNamed(name)?.(args, frame);
  const output = name === "find" ? readSearch(args).found : (builtin?.output ?? null);
  store(command, named.writes, { sources: analysis.sourcesSince(start), content: output }, frame);
  return builtin && (program.text === name || analysis.functions.has(program.text)) ? builtin : outcome(state, output);
}
