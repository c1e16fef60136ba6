import { Document, isCollection, isNode, isScalar, Scalar, visit } from "yaml";
import { isError } from "../../compiler/diagnostics/diagnostic.js";
import { paramsFromJsonSchema } from "../../compiler/dialects/input-schema.js";
import { checkManifest } from "../../compiler/index.js";
import { type Guess, guessManifest } from "./guess.js";
import { secretIn } from "./params.js";
import { heading } from "./starter.js";
import type { ListedTool } from "./tool-list.js";

export interface ToolsDraft {
  readonly text: string;
  readonly declared: number;
  /** What could not be carried over. They hold the provider's text. */
  readonly notes: readonly string[];
}

const ADVICE = `# A draft, guessed from the tools' own names and descriptions, which nobody has checked. Review each class.
# Every output taints the session. From then on a call asks unless its arguments are vouched for: given by the user or
# the host, or by a field under \`vouches\` of the same \`kind\`. \`source: any\` is free but for its links, and
# \`source: user\` takes only the user's words. Give a tool that no outsider can write to \`output: trusted\`.
`;

const SECTIONS: Readonly<Record<string, string>> = {
  context: "What the host may say of the user. All of it vouches.",
  kinds: "What else passes for a param of each kind.",
  actions: "A tool or an argument that is not declared here is denied.",
  counters: "What the rules count in a session.",
  rules:
    "Under taint, these calls also need the user to have spoken of the act. Add the words of your users' language.",
};

/** The sections as YAML, with their comments. */
export function printGuess({ document: sections, comments }: Pick<Guess, "document" | "comments">): string {
  const filled = Object.entries(sections).filter(([, section]) => Object.keys(section).length > 0);
  const document = new Document(Object.fromEntries(filled), { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      if (node.value === "<<" || /[^ -~]/.test(String(node.value))) node.type = Scalar.QUOTE_DOUBLE;
    },
    Seq(_, node) {
      node.flow = node.items.every(isScalar) && JSON.stringify(node).length <= 70;
    },
    Map(_, node) {
      const isShort = isScalar(node.get("type", true)) && JSON.stringify(node).length <= 70;
      node.flow = isShort || node.items.length === 0 || isScalar(node.get("field", true));
    },
    Pair(_, { key }, above) {
      if (!isScalar(key) || above.length > 4) return;
      const [section] = above.flatMap((node) => ("key" in node ? String(node.key) : []));
      if (section === undefined) key.commentBefore = ` ${SECTIONS[String(key.value)]}`;
      key.spaceBefore = section === undefined;
    },
  });
  for (const [path, comment] of comments) {
    const node = document.getIn(JSON.parse(path), true);
    const isBlock = isCollection(node) && !node.flow;
    if (isNode(node)) node[isBlock ? "commentBefore" : "comment"] = ` ${comment}`;
  }
  const text = document.toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true });
  // What a reviewer could not see, or an editor would take for a line break, is written as an escape.
  const escaped = (found: string): string => `\\U${found.codePointAt(0)?.toString(16).padStart(8, "0")}`;
  return text.replace(/[\u007f-\u009f\p{Cf}\p{Zl}\p{Zp}\ufffe\uffff]/gu, escaped);
}

function faultOf(tools: readonly ListedTool[]): string | undefined {
  return checkManifest(printDraft(guessManifest(tools), "")).diagnostics.find(isError)?.message;
}

/** The tool with each param that cannot be declared left unchecked. */
function loosened(tool: ListedTool, notes: string[]): ListedTool {
  const names = Object.keys(paramsFromJsonSchema(tool.schema).params);
  const faults = names.map((name) => faultOf([{ ...tool, unchecked: names.filter((other) => other !== name) }]));
  const unchecked = names.filter((name, index) => {
    if (faults[index])
      notes.push(`${JSON.stringify(tool.name)}: ${JSON.stringify(name)} takes any value: ${faults[index]}`);
    return faults[index];
  });
  return { ...tool, unchecked };
}

/** Halves the list until the faults are found, since most lists have none. */
function declarable(tools: readonly ListedTool[], notes: string[]): ListedTool[] {
  const [tool] = tools;
  const isPattern = tools.some(({ name }) => name.includes("*"));
  if (!tool || (!isPattern && !faultOf(tools))) return [...tools];
  const half = tools.length >> 1;
  if (half > 0) return [tools.slice(0, half), tools.slice(half)].flatMap((some) => declarable(some, notes));
  const loose = loosened(tool, notes);
  const fault = isPattern ? "a star in its name would cover other tools" : faultOf([loose]);
  if (fault) notes.push(`${JSON.stringify(tool.name)} is left out: ${fault}`);
  return fault ? [] : [loose];
}

/** A guess that validates. A tool that cannot be declared is left out, and so is denied. */
export function validGuess(listed: readonly ListedTool[]): Guess {
  const notes: string[] = [];
  const tools = declarable(listed, notes);
  if (tools.length === 0) throw new Error(`there is no tool to declare${notes[0] ? `: ${notes[0]}` : ""}`);
  const error = notes.length > 0 && faultOf(tools);
  if (error) throw new Error(`these tools do not make a valid manifest: ${error}`);
  const guess = guessManifest(tools);
  return { ...guess, notes: [...notes, ...guess.notes] };
}

function printDraft(guess: Guess, file: string): string {
  const secrets = new Set(guess.tools.flatMap(({ params }) => params.flatMap(secretIn)));
  return `${heading(file, ADVICE, [...secrets])}\n${printGuess(guess).trimStart()}`;
}

export function draftManifest(tools: readonly ListedTool[], file: string): ToolsDraft {
  const guess = validGuess(tools);
  return { text: printDraft(guess, file), declared: Object.keys(guess.document.actions).length, notes: guess.notes };
}
