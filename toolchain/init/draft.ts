import { Document, isCollection, isNode, isScalar, Scalar, visit } from "yaml";
import { checkManifest } from "../../compiler/index.js";
import { type Guess, guessManifest } from "./guess.js";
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
  rules:
    "Under taint, these calls also need the user to have spoken of the act. Add the words of your users' language.",
};

/** The sections as YAML, with their comments. */
export function printGuess({ document: sections, comments }: Omit<Guess, "notes">): string {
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

function firstError(text: string): string | undefined {
  return checkManifest(text).diagnostics.find(({ severity }) => severity === "error")?.message;
}

/** A manifest that validates. A tool that cannot be declared is left out, and so is denied. */
export function draftManifest(tools: readonly ListedTool[], file: string): ToolsDraft {
  const leftOut: string[] = [];
  const draftOf = (some: readonly ListedTool[]): ToolsDraft => {
    const guess = guessManifest(some);
    const text = `${heading(file, ADVICE)}\n${printGuess(guess).trimStart()}`;
    return { text, declared: some.length, notes: [...guess.notes, ...leftOut] };
  };
  const without = (some: readonly ListedTool[], faultOf: (tool: ListedTool) => string | undefined): ListedTool[] => {
    const kept = some.filter((tool) => {
      const fault = faultOf(tool);
      if (fault) leftOut.push(`${JSON.stringify(tool.name)} is left out: ${fault}`);
      return !fault;
    });
    if (kept.length === 0) throw new Error(`there is no tool to declare${leftOut[0] ? `: ${leftOut[0]}` : ""}`);
    return kept;
  };
  const named = without(tools, ({ name }) =>
    name.includes("*") ? "a star in its name would cover other tools" : undefined,
  );
  const whole = draftOf(named);
  if (!firstError(whole.text)) return whole;
  const rest = draftOf(without(named, (tool) => firstError(draftOf([tool]).text)));
  const error = firstError(rest.text);
  if (error) throw new Error(`these tools do not make a valid manifest: ${error}`);
  return rest;
}
