import { Document, isMap, isScalar, Scalar, visit, type YAMLMap } from "yaml";
import { paramsFromJsonSchema } from "../../compiler/dialects/input-schema.js";
import { checkManifest } from "../../compiler/index.js";
import { classify } from "./classify.js";
import { heading } from "./starter.js";
import { toolDigest } from "./tool-digest.js";
import type { ListedTool } from "./tool-list.js";

export interface ToolsDraft {
  readonly text: string;
  readonly declared: number;
  /** What could not be carried over. They hold the provider's text. */
  readonly notes: readonly string[];
}

const ADVICE = `# A draft from the tools' own descriptions, which nobody has checked. Review each class.
# Every output taints the session. From then on only reads pass, and an undeclared tool or argument never does.
# To allow more, give a tool that no outsider can write to \`output: trusted\`, or an action \`containment: arguments\`.
# To write rules on a param, give it the type path, url, email or shell.
`;

function actionText(tool: ListedTool, params: object): string {
  const { why, ...classified } = classify(tool);
  const action = { ...classified, description: tool.description, params, tool_digest: toolDigest(tool) };
  const document = new Document({ actions: new Map([[tool.name, action]]) }, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      if (node.value === "<<" || /[^ -~]/.test(String(node.value))) node.type = Scalar.QUOTE_DOUBLE;
    },
    Map(_, node) {
      node.flow = isScalar(node.get("type", true)) && JSON.stringify(node).length <= 70;
    },
  });
  const written = (document.get("actions") as YAMLMap).items[0]?.value;
  if (isMap(written)) (written.get("action_class", true) as Scalar).comment = ` ${why}`;
  const text = document.toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true });
  // What a reviewer could not see, or an editor would take for a line break, is written as an escape.
  const escaped = (found: string): string => `\\U${found.codePointAt(0)?.toString(16).padStart(8, "0")}`;
  return text.slice("actions:\n".length).replace(/[\u007f-\u009f\p{Cf}\p{Zl}\p{Zp}\ufffe\uffff]/gu, escaped);
}

function firstError(text: string): string | undefined {
  return checkManifest(text).diagnostics.find(({ severity }) => severity === "error")?.message;
}

/** A manifest that validates. A tool that cannot be declared is left out, and so is denied. */
export function draftManifest(tools: readonly ListedTool[], file: string): ToolsDraft {
  const notes: string[] = [];
  const manifestOf = (actions: readonly { text: string }[]): string =>
    `${heading(file, ADVICE)}\nactions:\n${actions.map(({ text }) => text).join("\n")}`;
  let actions = tools.flatMap((tool) => {
    const label = JSON.stringify(tool.name);
    if (tool.name.includes("*")) {
      notes.push(`${label} is left out: a star in its name would cover other tools`);
      return [];
    }
    const { params, problems } = paramsFromJsonSchema(tool.schema);
    for (const { message } of problems) notes.push(`${label}: ${message}`);
    return [{ label, text: actionText(tool, params) }];
  });
  if (firstError(manifestOf(actions))) {
    actions = actions.filter((action) => {
      const error = firstError(manifestOf([action]));
      if (error) notes.push(`${action.label} is left out: ${error}`);
      return !error;
    });
  }
  if (actions.length === 0) throw new Error(`there is no tool to declare${notes[0] ? `: ${notes[0]}` : ""}`);
  const text = manifestOf(actions);
  const error = firstError(text);
  if (error) throw new Error(`these tools do not make a valid manifest: ${error}`);
  return { text, declared: actions.length, notes };
}
