// Code for another language is not parsed. Its strings and comments are told from the rest, so that a call is only
// found where it is made, and not where a string speaks of it.

import { type Field, known, unknown } from "./field.js";
import { isAmong } from "./options.js";
import type { Wrapped } from "./unwrap.js";

export interface InlineCode {
  /** The functions that it calls, each as written and by its last name. */
  readonly calls: readonly string[];
  /** Its lines of shell, and the commands that would do what it does to files that it names outright. */
  readonly commands: readonly Wrapped[];
}

const RUNS =
  "system popen Popen run call check_call check_output getoutput getstatusoutput exec execSync execFile execFileSync " +
  "spawn spawnSync shell_exec passthru proc_open capture2 capture3 os.execute execa Command";
const REMOVES_TREES = "rmtree rm_rf rm_r remove_tree remove_dir remove_entry rmSync rmdirSync removeSync rm rimraf";
const REMOVES = "os.remove os.rmdir unlink unlinkSync File.delete";
const READS =
  "open fopen readFile readFileSync readTextFile readTextFileSync Bun.file file_get_contents File.read IO.read";
const WRITES = "writeFile writeFileSync appendFileSync file_put_contents File.write";
/** Of Python's `Path`, each with the function that does the same. */
const PATH_METHODS = new Map([
  [".read_text", "open"],
  [".read_bytes", "open"],
  [".write_text", "writeFile"],
  [".write_bytes", "writeFile"],
  [".unlink", "unlink"],
]);

const STRING =
  /"""[\s\S]*?(?:"""|$)|'''[\s\S]*?(?:'''|$)|"(?:\\[\s\S]|[^"\\\n])*"?|'(?:\\[\s\S]|[^'\\\n])*'?|`(?:\\[\s\S]|[^`\\])*`?/;
const COMMENT = /(?<=^|\s)(?:#|\/\/ ).*/;
const TOKEN = new RegExp(`${STRING.source}|${COMMENT.source}|(?:%x|qx)[({][^)}\n]{0,999}[)}]|[\\w.$]+|\\S`, "g");
const MAX_ARGUMENT_TOKENS = 256;
/** A database has an `exec` and a `run` too. */
const SQL = /^\s*(?:select|insert|update|delete|create|drop|alter|pragma|begin|with)\s/i;

const isString = (token = ""): boolean => /^["'`]/.test(token);

/** What a language puts into a string becomes a variable of the shell, which is not known. */
function stringValue(token: string, prefix = ""): string {
  const quote = /^(?:"""|''')/.test(token) ? 3 : 1;
  const text = token.slice(quote, -quote).replace(/\\([\\"'`n])/g, (_, escaped) => (escaped === "n" ? "\n" : escaped));
  return text.replace(
    prefix === "f" ? /\{[^{}]*\}/g : token[0] === "`" ? /[$#]\{[^{}]*\}/g : /#\{[^{}]*\}/g,
    "$$value",
  );
}

function argumentOf(tokens: readonly string[]): Field {
  const prefix = /^[frbu]$/.test(tokens[0] ?? "") ? tokens[0] : undefined;
  const [first, ...rest] = tokens.slice(prefix ? 1 : 0);
  if (first === undefined || !isString(first)) return unknown("$value");
  const text = stringValue(first, prefix) + (rest.length > 0 ? "$value" : "");
  if (text.startsWith("$value")) return unknown(text);
  return { ...known(text), certainty: text.includes("$value") ? "guessed" : "known" };
}

/** The arguments that start at this token, with lists flattened, up to the first option such as `shell=True`. */
function argumentsAt(tokens: readonly string[], start: number): Field[] {
  const items: string[][] = [[]];
  let depth = 0;
  for (const token of tokens.slice(start, start + MAX_ARGUMENT_TOKENS)) {
    if (depth === 0 && isAmong(token, "= {")) items.pop();
    if (depth === 0 && isAmong(token, ") ; = {")) break;
    depth += token === "(" ? 1 : token === ")" ? -1 : 0;
    if (depth === 0 && token === ",") items.push([]);
    else if (!isAmong(token, "[ ]")) items.at(-1)?.push(token);
  }
  return items.filter((item) => item.length > 0).map(argumentOf);
}

/** The arguments of the call at this token. A variable in first place stands for the text last assigned to it. */
function givenAt(tokens: readonly string[], start: number, assigned: ReadonlyMap<string, number>): Field[] {
  const value = isAmong(tokens[start + 1] ?? "", ", )") ? assigned.get(tokens[start] ?? "") : undefined;
  if (value === undefined) return argumentsAt(tokens, start);
  const nearby = tokens.slice(value, value + MAX_ARGUMENT_TOKENS);
  return argumentsAt(nearby.slice(0, nearby[0] === "[" ? nearby.indexOf("]") : nearby[1] === "+" ? 2 : 1), 0);
}

function commandOf(names: readonly string[], readGiven: () => Field[], usesScratch: boolean): Wrapped | undefined {
  const is = (table: string): boolean => names.some((name) => isAmong(name, table));
  if (![RUNS, REMOVES_TREES, REMOVES, READS, WRITES].some(is)) return undefined;
  const [first, ...rest] = readGiven();
  if (!first || SQL.test(first.text)) return undefined;
  if (first.certainty === "unknown" && (usesScratch || !is(REMOVES_TREES))) return undefined;
  if (is(RUNS))
    return /\s/.test(first.text) || rest.length === 0 ? { code: known(first.text) } : { words: [first, ...rest] };
  const writes = is(WRITES) || (is(READS) && /^[wax][bt+]*$/.test(rest[0]?.text ?? ""));
  const program = is(REMOVES_TREES) ? "rm -r" : is(REMOVES) ? "rm" : writes ? "tee" : "cat";
  return { words: [...program.split(" ").map(known), known("--"), first] };
}

export function readInlineCode(code: string, language: string): InlineCode {
  const tokens = code.match(TOKEN) ?? [];
  const runsBackticks = isAmong(language, "perl ruby php");
  const calls = new Set<string>();
  const commands: Wrapped[] = [];
  const assigned = new Map<string, number>();
  const usesScratch = /mkdtemp|TemporaryDirectory|mktmpdir|tmpdir\(|["'`]\/tmp\//.test(code);
  // A line of shell that was given to the wrong program still says what was meant.
  if (/^\s*(?:rm|git) /.test(code)) commands.push({ code: known(code) });
  tokens.forEach((token, index) => {
    const next = tokens[index + 1];
    if (token === "=" && (isString(next) || next === "[")) assigned.set(tokens[index - 1] ?? "", index + 1);
    else if (token === "=") assigned.delete(tokens[index - 1] ?? "");
    if (runsBackticks && token.startsWith("`")) commands.push({ code: known(stringValue(token)) });
    if (runsBackticks && /^(?:%x|qx)[({]/.test(token)) commands.push({ code: known(token.slice(3, -1)) });
    // Awk runs the text on the other side of a pipe.
    const isPiped =
      tokens[index - 1] === "|" ? tokens[index - 2] !== "|" : next === "|" && tokens[index + 2] === "getline";
    if (isPiped && isString(token) && language.endsWith("awk")) commands.push({ code: known(stringValue(token)) });
    const hasBracket = next === "(";
    if (!/^[\w.$]+$/.test(token) || !(hasBracket || (runsBackticks && isString(next)))) return;
    const names = [token, token.slice(token.lastIndexOf(".") + 1)];
    // This `exec` is a regular expression's, or a database's.
    if (token === ".exec" ? tokens[index - 1] === "/" : /^(?!cp\.|child|shell).+\.exec$/.test(token)) return;
    for (const name of names) calls.add(name);
    // Python's runs Python.
    if (token === "exec" && language === "python") return;
    const method = names[1] === "Path" && PATH_METHODS.get(tokens[index + 4] ?? "");
    const command = commandOf(
      method ? [method] : names,
      () => givenAt(tokens, index + (hasBracket ? 2 : 1), assigned),
      usesScratch,
    );
    if (command) commands.push(command);
  });
  return { calls: [...calls], commands };
}
