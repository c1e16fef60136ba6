import { isDict } from "../../ir/data.js";
import { derive, type Tree } from "../document/tree.js";

export type Keywords = Map<string, Tree>;

export interface FlatSchema {
  readonly keywords: Keywords;
  readonly nullable: boolean;
  /** The schemas above it and those it was made from. A reference to one of them would never end. */
  readonly visited: readonly Tree[];
}

function resolve(reference: unknown, root: Tree): Tree | undefined {
  if (typeof reference !== "string" || !/^#(?:\/|$)/.test(reference)) return undefined;
  let node: Tree | undefined = root;
  for (const segment of reference.split("/").slice(1)) {
    const key = segment.replaceAll("~1", "/").replaceAll("~0", "~");
    node = node?.children.get(Array.isArray(node.value) ? Number(key) : key);
  }
  return node;
}

function isNullSchema({ children }: Tree): boolean {
  return children.get("type")?.value === "null";
}

/** The one schema, null aside, for which a keyword such as `$ref` or `anyOf` stands. */
function soleSchema(keyword: string, node: Tree, root: Tree): Tree | undefined {
  if (keyword === "$ref") return resolve(node.value, root);
  if (!["allOf", "anyOf", "oneOf"].includes(keyword) || !Array.isArray(node.value)) return undefined;
  const options = [...node.children.values()].filter((option) => !isNullSchema(option));
  if (options.length === 1) return options[0];
  const isConstant = ({ children }: Tree): boolean => children.has("const");
  if (keyword === "allOf" || options.length === 0 || !options.every(isConstant)) return undefined;
  return derive(node, { enum: options.map(({ children }) => children.get("const")) });
}

/** A schema's keywords, with references followed and "or null" taken out. What cannot be followed stays a keyword. */
export function flattenSchema(schema: Tree, root: Tree, above: readonly Tree[]): FlatSchema {
  const keywords: Keywords = new Map();
  const pending = isDict(schema.value) ? [schema] : [];
  let nullable = false;
  for (const part of pending) {
    for (const [keyword, node] of part.children as ReadonlyMap<string, Tree>) {
      const sole = soleSchema(keyword, node, root);
      const values = [node.value].flat();
      if (keyword === "anyOf" || keyword === "oneOf") nullable ||= [...node.children.values()].some(isNullSchema);
      if (keyword === "type") nullable ||= values.includes("null");
      if (keyword === "enum") nullable ||= values.includes(null);

      if (keyword === "nullable") nullable ||= node.value === true;
      else if (sole && isDict(sole.value) && !pending.includes(sole) && !above.includes(sole)) pending.push(sole);
      else if (keyword === "type" && values.length === 2 && values.includes("null")) {
        keywords.set(keyword, derive(node, values[values[0] === "null" ? 1 : 0]));
      } else if (!keywords.has(keyword)) keywords.set(keyword, node);
      else if (!["type", "title", "description"].includes(keyword)) {
        // Both of two like keywords hold, and a declaration has room for one.
        keywords.set("allOf", derive(node, [{ [keyword]: node }]));
      }
    }
  }
  return { keywords, nullable, visited: [...above, ...pending] };
}
