import { type Event, parseEvents, YAMLException } from "js-yaml";
import { type Diagnostic, errorAt, type SourceFile } from "../diagnostics/diagnostic.js";
import { ManifestError } from "../diagnostics/error.js";
import { inMebibytes, MAX_MANIFEST_SIZE, MAX_NESTING } from "./limits.js";

const UNDER_INDENTED = "deficient indentation";
const TOO_DEEP = /^nesting exceeded/;
const OFFSETS = new Set(["start", "valueStart", "valueEnd", "anchorStart", "anchorEnd", "tagStart", "tagEnd"]);

export const NESTING_MESSAGE = `lists and mappings are nested more than ${MAX_NESTING} deep`;

const HINTS: readonly [reason: RegExp, hint: string][] = [
  [/^tab/, "indent with spaces"],
  [/^deficient|^unexpected end|^missed comma/, "look for a bracket or quote that is not closed, here or above"],
  [/escape|hexadecimal/, "write a backslash twice, or use single quotes"],
  [
    /indentation of a|mapping entry|^tag|tag handle|document separator/,
    'check the indentation, and quote a whole value that holds ": " or starts with one of ! @ * & [ { " \'',
  ],
];

/** What pasted text brings along. The parser stumbles only some way after it, so it is looked for once that fails. */
const STRAYS: readonly [stray: RegExp, message: string, hint: string][] = [
  [/^```/m, "invalid YAML: a Markdown fence", "remove the lines of backticks"],
  [/\u00A0(?<=(?:^ *|:)\u00A0)/m, "invalid YAML: a no-break space", "type a plain space in its place"],
  [/\/\/(?<=^[ \t]*\/\/)/m, "invalid YAML: a comment cannot start with //", "start it with #"],
];

function parse(text: string): Event[] {
  // The parser's own limit only keeps its recursion short. Ours is counted when the tree is built.
  return parseEvents(text, { maxDepth: 2 * MAX_NESTING });
}

/**
 * People put the closing bracket of a long list under its key, and most parsers take that, though YAML 1.2 wants it
 * indented. This indents such lines for the parser, and gives offsets into the text as it was.
 */
function parseWithBracketsIndented(text: string): Event[] {
  const padded = text.replace(/^ *(?=[\]}])/gm, "$& ");
  const original = new Uint32Array(padded.length + 2);
  for (let index = 0, offset = 0; index < original.length; index++) {
    original[index] = offset;
    if (padded[index] === text[offset]) offset++;
  }
  const restore = ([key, value]: [string, number]): [string, unknown] => [
    key,
    OFFSETS.has(key) && value >= 0 ? original[value] : value,
  ];
  try {
    return parse(padded).map((event) => Object.fromEntries(Object.entries(event).map(restore)) as unknown as Event);
  } catch (error) {
    if (error instanceof YAMLException && error.mark) error.mark.position = original[error.mark.position] as number;
    throw error;
  }
}

function parseLeniently(text: string): Event[] {
  try {
    return parse(text);
  } catch (error) {
    if (error instanceof YAMLException && error.reason === UNDER_INDENTED) return parseWithBracketsIndented(text);
    throw error;
  }
}

function syntaxError(file: SourceFile, { reason, mark }: YAMLException): Diagnostic {
  const start = Math.min(mark?.position ?? 0, file.text.trimEnd().length);
  const span = { file, start, end: start + 1 };
  if (TOO_DEEP.test(reason)) return errorAt(span, NESTING_MESSAGE);
  if (file.text[start] === "@") return errorAt(span, "invalid YAML: a value cannot start with @", "put it in quotes");
  for (const [stray, message, hint] of STRAYS) {
    const found = stray.exec(file.text);
    if (found) return errorAt({ file, start: found.index, end: found.index + found[0].length }, message, hint);
  }
  const problem = reason === UNDER_INDENTED ? "this line is not indented, yet a bracket or quote is open" : reason;
  return errorAt(span, `invalid YAML: ${problem}`, HINTS.find(([pattern]) => pattern.test(reason))?.[1]);
}

function refusal(file: SourceFile): Diagnostic | null {
  const span = { file, start: 0, end: 1 };
  if (file.text.length > MAX_MANIFEST_SIZE) {
    return errorAt(span, `the manifest is larger than the limit of ${inMebibytes(MAX_MANIFEST_SIZE)}`);
  }
  if (!file.text.includes("\0")) return null;
  return errorAt(span, "the file is not UTF-8 text: it holds NUL bytes, as UTF-16 and binaries do", "save it as UTF-8");
}

/** Throws a `ManifestError` for text that is not YAML. */
export function yamlEvents(file: SourceFile): Event[] {
  const refused = refusal(file);
  if (refused) throw new ManifestError([refused]);
  try {
    return parseLeniently(file.text);
  } catch (error) {
    throw error instanceof YAMLException ? new ManifestError([syntaxError(file, error)]) : error;
  }
}
