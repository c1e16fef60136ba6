import { PARSING_WEIGHT, type ShellFrame } from "./analysis.js";
import { type Field, guessed, isKnown, join, known, type Stream, sourcesOf } from "./field.js";
import { isSetUpCode } from "./idioms.js";
import { type InlineCode, readInlineCode } from "./inline-code.js";
import { locate } from "./locate.js";
import { byName, hasOption, isAmong, optionValues, readArguments, sliceField } from "./options.js";
import { assign, type Ending, outcome, type ShellState } from "./state.js";
import { isDownloaded, storedIn } from "./stored.js";
import { readSyntax } from "./syntax.js";

const SHELLS = "sh bash dash zsh ksh mksh ash rbash fish csh tcsh";
const STANDARD_INPUT = "- /dev/stdin /dev/fd/0 /proc/self/fd/0";

/** Options that give an interpreter its code, that take another value, and with which it runs no script. */
const interpreterNamed = byName<{ code: string; valued?: string; idle?: string }>({
  "python pypy": { code: "-c -m", valued: "-W -X", idle: "-V" },
  "node nodejs bun deno tsx": { code: "-e -p --eval --print", valued: "-r --require --import", idle: "-v -c" },
  "perl ruby": { code: "-e -E", valued: "-I -M -r", idle: "-v -c" },
  php: { code: "-r -R", valued: "-d", idle: "-v -l" },
  "lua rscript osascript julia": { code: "-e" },
  "pwsh powershell": { code: "-c" },
});

function walkText(text: string, frame: ShellFrame): Ending {
  frame.analysis.spend(text.length * PARSING_WEIGHT);
  return frame.analysis.walker.walk(readSyntax(text, frame.analysis), frame);
}

/** Reads a line that a shell is given to run. Whatever is unknown in it may be any command. */
export function runCode(code: Field, frame: ShellFrame): Ending {
  if (isSetUpCode(code, frame)) return outcome(frame.state);
  if (!isKnown(code)) frame.analysis.addUnknown(code.sources);
  return code.certainty === "unknown" && !/[\s;]/.test(code.text.replace(/^\$\(.*\)$/s, ""))
    ? outcome(frame.state)
    : walkText(code.text, frame);
}

/** The state in which another shell starts. It has a variable only if that was exported, which is not tracked. */
function childState({ state, env }: ShellFrame, args: readonly Field[]): ShellState {
  const inherited = [...state.variables].map(
    ([name, value]) => [name, name === "HOME" ? value : value.map(guessed)] as const,
  );
  const variables = new Map(inherited).set("IFS", [known(" \t\n")]).set("@", args);
  return env.reduce(
    (child, field) => {
      const equals = field.text.indexOf("=");
      return assign(child, field.text.slice(0, equals), [sliceField(field, equals + 1)]);
    },
    { ...state, variables } as ShellState,
  );
}

function runInput(input: Stream | null, frame: ShellFrame): void {
  const code = input?.content && join(input.content, "\n");
  if (code) runCode({ ...code, sources: input.sources }, { ...frame, input: null });
  else frame.analysis.addUnknown(input?.sources ?? []);
}

/** A file that is run. Nothing is known of it, unless this very line has downloaded or written it. */
export function runFile(
  file: Field,
  args: readonly Field[],
  frame: ShellFrame,
  language: "shell" | "other" | "own",
): void {
  const { analysis } = frame;
  if (file.text.startsWith("<(")) analysis.addUnknown(file.sources);
  if (analysis.hasStrayDownload && language !== "other" && !/^\/(?:usr|bin)\//.test(file.text)) analysis.opaque = true;
  const paths = locate(file, frame.state, analysis);
  analysis.scripts.push(...paths.filter((path) => path !== null));
  for (const stored of storedIn([...paths, ...(isKnown(file) ? [] : [file])], analysis)) {
    const text = stored.content ? join(stored.content, "\n").text : "";
    const isShell = language === "shell" || (language === "own" && /^(?!#!)|^#!.*sh\b/.test(text));
    if (isDownloaded(stored)) analysis.addUnknown(stored.sources);
    else if (isShell) walkText(text, { ...frame, state: childState(frame, args) });
  }
}

/** The script operand of a shell or of `source`. */
export function runShellScript([script, ...args]: readonly Field[], frame: ShellFrame): void {
  if (!script || isAmong(script.text, STANDARD_INPUT))
    runInput(frame.input, { ...frame, state: childState(frame, args) });
  else {
    // A word that is wholly unknown may be an option such as `-c`.
    if (script.certainty === "unknown" && !/^<\(|\/[\w.-]+$/.test(script.text))
      frame.analysis.addUnknown(script.sources);
    runFile(script, args, frame, "shell");
  }
}

function runShell(args: readonly Field[], frame: ShellFrame): void {
  const dashed = args.map((field) =>
    /^\+[a-zA-Z]+$/.test(field.text) ? known(field.text.replace(/^\+n?/, "-x")) : field,
  );
  // In `-oc pipefail`, `-o` takes the next word and leaves the rest of its own.
  const ordered = dashed.map((field) =>
    /^-[a-z]*o[a-z]+$/i.test(field.text) ? known(field.text.replace(/(o)(.*)/i, "$2$1")) : field,
  );
  const given = readArguments(ordered, "-o -O --rcfile --init-file", true);
  // After `-n`, which only checks the syntax, another option may turn running back on.
  const onlyChecks = hasOption(given, "-n") && !args.some(({ text }) => /^\+|^(?:--)?exec$/.test(text));
  if (onlyChecks || hasOption(given, "--version --help")) return;
  const skipsDash = given.operands[0]?.text === "-" && hasOption(given, "-c");
  const operands = args.slice(args.length - given.operands.length + (skipsDash ? 1 : 0));
  const [code, zero, ...rest] = operands;
  if (!hasOption(given, "-c --command"))
    runShellScript(hasOption(given, "-s") ? [known("-"), ...operands] : operands, frame);
  else if (code) {
    const state = childState(frame, rest);
    runCode(code, { ...frame, state: zero ? assign(state, "0", [zero]) : state });
  }
}

function languageOf(name: string): string {
  return name.replace(/\d[\d.]{0,8}$/, "");
}

/** The code that the line itself gives an interpreter, in an argument or as its input. */
export function inlineCodeOf(name: string, args: readonly Field[], frame: ShellFrame): InlineCode | undefined {
  const language = languageOf(name);
  const interpreter = interpreterNamed(language);
  let code: readonly Field[];
  if (isAmong(language, "awk gawk mawk nawk")) {
    const given = readArguments(args, "-F -v -f -e --source");
    code = hasOption(given, "-e --source") ? optionValues(given, "-e --source") : given.operands.slice(0, 1);
  } else if (interpreter) {
    const given = readArguments(args, `${interpreter.code} ${interpreter.valued ?? ""}`, true);
    const [script, next] = given.operands;
    code = script?.text === "eval" && next ? [next] : optionValues(given, interpreter.code);
    const source = isAmong(script?.text ?? "", "run manage.py") ? next : script;
    if (code.length === 0 && (!source || isAmong(source.text, `${STANDARD_INPUT} shell`)))
      code = frame.input?.content ?? [];
  } else return undefined;
  const { text } = join(code, "\n");
  frame.analysis.spend(text.length * PARSING_WEIGHT);
  return readInlineCode(text, language);
}

/** Follows a shell or an interpreter to the code that it runs. */
export function runInterpreter(name: string, args: readonly Field[], frame: ShellFrame): void {
  if (isAmong(name, SHELLS)) {
    runShell(args, frame);
    return;
  }
  const interpreter = interpreterNamed(languageOf(name));
  if (!interpreter) return;
  const given = readArguments(args, `${interpreter.code} ${interpreter.valued ?? ""}`, true);
  if (hasOption(given, `--version --help ${interpreter.idle ?? ""}`)) return;
  const [code] = optionValues(given, interpreter.code);
  const [script] = given.operands.slice(given.operands[0]?.text === "run" ? 1 : 0);
  const { input, analysis } = frame;
  if (code) {
    if (code.certainty === "unknown") analysis.addUnknown(code.sources);
  } else if (script && !isAmong(script.text, STANDARD_INPUT)) runFile(script, [], frame, "other");
  else if (input && input.sources.length > 0 && (input.content?.[0]?.certainty ?? "unknown") === "unknown") {
    analysis.addUnknown(sourcesOf([input]));
  }
}
