import type { Word, WordPart } from "unbash";
import { PARSING_WEIGHT, type ShellFrame } from "./analysis.js";
import { expandBraces, type Piece } from "./braces.js";
import { type Field, guessed, isKnown, join, known, split, unknown } from "./field.js";
import { expandParameter, expandTilde, expandVariable } from "./parameters.js";

const LITERAL_TOKEN = /\\[\s\S]?|[{},]|[^\\{},]+/g;
const GLOB = /[*?]|\[[^[\]]+\]/;

function quoted(field: Field): Piece {
  return { fields: [field], quoted: true };
}

function literalPieces(text: string): Piece[] {
  return (text.match(LITERAL_TOKEN) ?? [])
    .filter((token) => token !== "\\\n")
    .map((token) => (token.startsWith("\\") ? quoted(known(token.slice(-1))) : token));
}

type Substitution = Extract<WordPart, { type: "CommandExpansion" | "ProcessSubstitution" }>;

function substitute(part: Substitution, outer: ShellFrame): readonly Field[] {
  const { analysis } = outer;
  const frame = { ...outer, targets: [], env: [] };
  const start = analysis.commands.length;
  analysis.spend(part.text.length * PARSING_WEIGHT);
  const { script } = part;
  let output: readonly Field[] | null = null;
  if (!script) analysis.opaque = true;
  else if (part.type === "ProcessSubstitution" && part.operator === ">") analysis.sinks.push({ script, frame });
  else output = frame.analysis.walker.walk(script, frame).output;
  const sources = analysis.sourcesSince(start);
  if (output === null || part.type === "ProcessSubstitution") return [unknown(part.text, sources)];
  return output.map((field) => ({ ...field, text: field.text.trimEnd(), sources }));
}

function partPieces(part: WordPart, frame: ShellFrame, inQuotes: boolean): Piece[] {
  switch (part.type) {
    case "Literal":
      return inQuotes ? [quoted(known(part.value))] : literalPieces(part.text);
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [quoted(known(part.value))];
    case "DoubleQuoted":
    case "LocaleString":
      return part.parts.length === 0
        ? [quoted(known(""))]
        : part.parts.flatMap((child) => partPieces(child, frame, true));
    case "BraceExpansion":
      if (!part.parts) return literalPieces(part.text);
      return ["{", ...part.parts.flatMap((child) => partPieces(child, frame, false)), "}"];
    case "Glob":
    case "ExtendedGlob": {
      const sources = frame.analysis.walker.walkInside(part, frame);
      const field = { ...known(part.text), glob: true, sources };
      return [quoted(/[$`]/.test(part.text) ? guessed(field) : field)];
    }
    case "SimpleExpansion":
      return [{ fields: expandVariable(part.text.slice(1), part.text, frame), quoted: inQuotes }];
    case "ParameterExpansion":
      return [{ fields: expandParameter(part, frame, expandValue), quoted: inQuotes }];
    case "CommandExpansion":
    case "ProcessSubstitution":
      return [{ fields: substitute(part, frame), quoted: inQuotes }];
    case "ArithmeticExpansion":
      return [quoted(unknown(part.text, frame.analysis.walker.walkInside(part, frame)))];
  }
}

function wordPieces(word: Word, frame: ShellFrame): Piece[] {
  return word.parts?.flatMap((part) => partPieces(part, frame, false)) ?? literalPieces(word.text);
}

function withTilde(pieces: readonly Piece[], frame: ShellFrame): readonly Piece[] {
  const [first, next] = pieces;
  const match = typeof first === "string" ? /^(\w+=)?(~[\w.+-]*)(\/[\s\S]*)?$/.exec(first) : null;
  if (!match) return pieces;
  const [, name = "", tilde = "", rest = ""] = match;
  const isWhole = rest !== "" || next === undefined || (typeof next === "string" && next.startsWith("/"));
  return isWhole ? [name, quoted(expandTilde(tilde, frame)), rest, ...pieces.slice(1)] : pieces;
}

function piecesToFields(pieces: readonly Piece[], frame: ShellFrame, splits: boolean): Field[] {
  const separators = frame.state.variables.get("IFS")?.[0];
  const splitsAsUsual = separators?.text === " \t\n" && isKnown(separators);
  const words: Field[][] = [[]];
  for (const piece of withTilde(pieces, frame)) {
    frame.analysis.spend(16);
    if (typeof piece === "string") {
      frame.analysis.spend(piece.length);
      if (piece !== "") words.at(-1)?.push({ ...known(piece), glob: GLOB.test(piece) });
      continue;
    }
    for (const field of piece.fields) frame.analysis.spend(8 + field.text.length + field.sources.length);
    const isSplit = splits && !piece.quoted;
    const fields = isSplit ? piece.fields.flatMap(split) : piece.fields;
    fields.forEach((field, index) => {
      if (index > 0) words.push([]);
      const vanishes = isSplit && field.text === "" && isKnown(field) && splitsAsUsual;
      if (!vanishes) words.at(-1)?.push(isSplit && !splitsAsUsual ? guessed(field) : field);
    });
  }
  return words.filter((word) => word.length > 0).map((word) => join(word, ""));
}

/** The arguments that a word becomes. The commands in its substitutions are listed on the way. */
export function expandWord(word: Word, frame: ShellFrame): Field[] {
  if (!word.parts && !/[~{]/.test(word.text)) return [known(word.value)];
  const pieces = wordPieces(word, frame);
  const hasBraces = pieces.includes("{");
  const words = hasBraces ? expandBraces(pieces, frame.analysis) : [pieces];
  const fields = words.flatMap((each) => piecesToFields(each, frame, true));
  // Bash expands braces first, so that `$A{B,C}` reads other variables than `A`.
  return hasBraces && /\$\w+\\?[{,}\n]|\$[,}]/.test(word.text) ? fields.map(guessed) : fields;
}

/** A word where the shell does not split it: in an assignment or a here-string. */
export function expandValue(word: Word, frame: ShellFrame): Field {
  return join(piecesToFields(wordPieces(word, frame), frame, false), " ");
}

/** The parts of a here-document, or one part of a word that is no argument. */
export function expandParts(parts: readonly WordPart[], frame: ShellFrame): Field {
  const pieces = parts.flatMap((part) => partPieces(part, frame, true));
  return join(piecesToFields(pieces, frame, false), " ");
}
