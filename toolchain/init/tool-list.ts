import { extname } from "node:path";
import { load } from "js-yaml";
import { type ParseError, parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { type Dict, isDict, member } from "../../ir/data.js";
import { getOrInsert } from "../../ir/maps.js";
import { builtInTool } from "./built-in-tools.js";
import { isOpenApi, operationsOf, type ReadBeside } from "./openapi.js";

/** A tool as its provider describes it. None of it is to be trusted. */
export interface ListedTool {
  readonly name: string;
  readonly description?: string;
  /** The JSON Schema of its arguments. */
  readonly schema: unknown;
  readonly outputSchema?: unknown;
  readonly annotations: Dict;
  /** Its schema is ours, and does not name every argument. */
  readonly isOpen?: boolean;
  /** The params whose schemas cannot be declared, which take any value. */
  readonly unchecked?: readonly string[];
}

export type Warn = (message: string) => void;

const SCHEMA_KEYS = ["inputSchema", "input_schema", "parameters", "parametersJsonSchema", "args_schema", "schema"];
const FREEFORM = { type: "object", properties: { input: { type: "string" } }, required: ["input"] };

function schemaOf(tool: unknown): unknown {
  const given = SCHEMA_KEYS.map((key) => member(tool, key)).find((schema) => schema != null);
  const schema = member(given, "jsonSchema") ?? member(given, "json") ?? given;
  if (typeof schema === "string") return JSON.parse(schema);
  return schema ?? (member(tool, "type") === "object" ? tool : undefined);
}

/** `key` is its name in a map of tools. */
function toTool(entry: unknown, key?: string): ListedTool {
  const type = member(entry, "type") ?? "function";
  if (type === "mcp" || type === "mcp_toolset") throw new Error("it names an MCP server, and not its tools");
  const given = ["function", "custom", "toolSpec"].map((name) => member(entry, name)).find(isDict) ?? entry;
  if (!isDict(given)) throw new Error("it is not an object");
  const isBuiltIn = typeof type === "string" && !["function", "custom"].includes(type) && !schemaOf(given);
  const tool = isBuiltIn ? { ...builtInTool(type), ...given } : given;
  const { name = key, description, annotations } = tool;
  if (typeof name !== "string" || name === "") throw new Error("it has no name");
  const schema = schemaOf(tool) ?? (type === "custom" ? FREEFORM : {});
  if (!isDict(schema)) throw new Error("its schema is not an object");
  return {
    name,
    description: typeof description === "string" ? description.trim() || undefined : undefined,
    schema,
    outputSchema: member(tool, "outputSchema"),
    annotations: isDict(annotations) ? annotations : {},
    isOpen: isBuiltIn || undefined,
  };
}

interface UnreadTool {
  readonly entry: unknown;
  readonly key?: string;
  readonly namespace?: unknown;
}

function entriesOf(tools: unknown, namespace?: unknown): UnreadTool[] {
  if (isDict(tools)) return Object.entries(tools).map(([key, entry]) => ({ entry, key, namespace }));
  return (tools as unknown[]).flatMap((entry) => {
    const inner = ["tools", "functionDeclarations", "function_declarations"].map((key) => member(entry, key));
    const group = inner.find(Array.isArray);
    return group ? entriesOf(group, member(entry, "name")) : { entry, namespace };
  });
}

const isTool = (value: unknown): boolean =>
  isDict(value) && [...SCHEMA_KEYS, "function", "description", "type"].some((key) => key in value);

function listIn(value: unknown): unknown {
  const page = member(value, "result") ?? value;
  if (member(page, "nextCursor") != null) throw new Error("this is only one page of the tools: it has a nextCursor");
  const tools = member(page, "tools") ?? member(page, "functions") ?? page;
  if (typeof member(tools, "name") === "string" && isTool(tools)) return [tools];
  if (Array.isArray(tools) || (isDict(tools) && Object.values(tools).some(isTool))) return tools;
  throw new Error("expected a list of tools, a map of them by name, or an OpenAPI document");
}

/** Takes the lists of MCP and of models' APIs, maps of tools by name, and OpenAPI. An odd entry is left out. */
export function toToolList(value: unknown, warn: Warn = () => {}, readBeside?: ReadBeside): ListedTool[] {
  const entries = entriesOf(isOpenApi(value) ? operationsOf(value, warn, readBeside) : listIn(value));
  const faults: string[] = [];
  const found = entries.flatMap(({ entry, key, namespace }, index) => {
    try {
      return [{ tool: toTool(entry, key), namespace }];
    } catch (error) {
      const name = member(entry, "name") ?? key;
      faults.push(`tool ${name ? JSON.stringify(name) : index + 1} is left out: ${(error as Error).message}`);
      return [];
    }
  });
  if (found.length === 0 && faults[0]) throw new Error(faults[0]);
  const namespaces = new Map<string, Set<unknown>>();
  for (const { tool, namespace } of found) getOrInsert(namespaces, tool.name, () => new Set()).add(namespace);
  const tools = new Map<string, ListedTool>();
  for (const { tool, namespace } of found) {
    const name = namespace && namespaces.get(tool.name)?.size !== 1 ? `${namespace}.${tool.name}` : tool.name;
    if (name !== tool.name) warn(`several namespaces have ${JSON.stringify(tool.name)}, so one is named ${name}`);
    if (tools.has(name)) faults.push(`two tools are named ${JSON.stringify(name)}, and the second is left out`);
    else tools.set(name, { ...tool, name });
  }
  for (const fault of faults) warn(fault);
  return [...tools.values()];
}

/** JSON, with comments or without, and by the file's name YAML or TOML. Text that is no JSON at all is YAML too. */
export function parseData(text: string, file: string): unknown {
  const trimmed = text.replace(/^\uFEFF/, "");
  if (extname(file) === ".toml") return parseToml(trimmed);
  if (/\.ya?ml$/i.test(file) || !/^\s*(?:[[{]|\/[/*]|$)/.test(trimmed)) return load(trimmed, { json: true });
  try {
    return JSON.parse(trimmed);
  } catch (error) {
    const errors: ParseError[] = [];
    const value = parseJsonc(trimmed, errors, { allowTrailingComma: true });
    if (errors.length > 0) throw error;
    return value;
  }
}
