import type { Dict } from "../../ir/data.js";

// Providers list their own tools by a type and give no schema. These are the arguments that matter, and others pass.

const TEXT = { type: "string" };
const READS = { readOnlyHint: true };
const EDITS = { command: { ...TEXT, enum: ["view", "create", "str_replace", "insert", "undo_edit"] }, path: TEXT };

interface BuiltIn {
  readonly description: string;
  readonly properties?: Dict;
  readonly annotations?: Dict;
}

const BUILT_IN: readonly (readonly [RegExp, BuiltIn])[] = [
  [/^web_search/, { description: "Searches the web.", properties: { query: TEXT }, annotations: READS }],
  [/^(?:file|tool)_search/, { description: "Searches.", annotations: READS }],
  [/^web_fetch/, { description: "Fetches a page.", properties: { url: TEXT }, annotations: READS }],
  [/^text_editor/, { description: "Edits a file.", properties: EDITS }],
  [/^(?:bash|shell|local_shell|code_|computer)/, { description: "Runs what the model writes." }],
];

/** For an entry such as `{type: "web_search"}` or `{type: "bash_20250124", name: "bash"}`. */
export function builtInTool(type: string): Dict {
  const { description, properties, annotations } = BUILT_IN.find(([pattern]) => pattern.test(type))?.[1] ?? {};
  const name = type.replace(/(?:_use)?(?:_preview)?(?:_\d[\d_]+)?$/, "");
  return { name, description, annotations, inputSchema: { type: "object", properties }, isOpen: true };
}
