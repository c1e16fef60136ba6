import { isDict } from "../../ir/data.js";
import { MAX_REQUEST_DEPTH, nestsDeeperThan } from "../../ir/limits.js";
import { regexProblem } from "../check/regex.js";
import { type Diagnostic, errorAt, type Report, warningAt } from "../diagnostics/diagnostic.js";
import { didYouMean } from "../diagnostics/suggest.js";
import type { ActionDocument } from "../document/action.js";
import { JSON_TYPES, type TypeName } from "../document/declaration.js";
import { describeValue } from "../document/mismatch.js";
import { amend, derive, type Key, type Tree } from "../document/tree.js";
import { ANNOTATIONS, KEYWORDS, STRUCTURE, searchAsWhole, stepInside } from "./input-keywords.js";
import { flattenSchema, type Keywords } from "./input-references.js";

/** References can name each other many times over, so a small schema may stand for a huge one. */
const MAX_DECLARATIONS = 50_000;
const MAX_DEPTH = 28;

const isNumber = (value: unknown): value is number => Number.isFinite(value);
const isText = (value: unknown): value is string => typeof value === "string";
const isFlag = (value: unknown): value is boolean => typeof value === "boolean";
const isScalar = (value: unknown): boolean => isText(value) || isNumber(value) || isFlag(value);

/** Takes a keyword whose value can be enforced. Those that are never taken are reported. */
function take<Value>(
  keywords: Keywords,
  name: string,
  fits: (value: unknown) => value is Value,
): Tree<Value> | undefined {
  const node = keywords.get(name);
  if (node === undefined || !fits(node.value)) return undefined;
  keywords.delete(name);
  return node as Tree<Value>;
}

const isPattern = (value: unknown): value is string => isText(value) && !regexProblem(searchAsWhole(value));

function takeChoices(keywords: Keywords): unknown[] | undefined {
  const isChoices = (value: unknown): value is unknown[] =>
    Array.isArray(value) && value.some(isScalar) && value.every((choice) => choice === null || isScalar(choice));
  const only = take(keywords, "const", (value): value is unknown => isScalar(value));
  return only ? [only.value] : take(keywords, "enum", isChoices)?.value.filter(isScalar);
}

function takeType(keywords: Keywords, choices: readonly unknown[] | undefined): TypeName {
  const written = take(keywords, "type", (value): value is string => JSON_TYPES.has(value));
  const type = JSON_TYPES.get(written?.value);
  if (type === "str" && take(keywords, "format", (value): value is "uri" => value === "uri")) return "url";
  if (type) return type;
  const kinds = new Set(choices?.map((choice) => typeof choice));
  if (kinds.size === 1) return JSON_TYPES.get([...kinds][0]) ?? "any";
  return keywords.has("properties") ? "dict" : keywords.has("items") ? "list" : "any";
}

function takeBounds(keywords: Keywords, type: TypeName): { min?: number; max?: number } {
  const bound = (name: string): number | undefined => {
    const value = take(keywords, name, isNumber)?.value;
    // No argument lies beyond ±2^53, so a bound such as that of int64 says nothing.
    return Math.abs(value ?? 0) < 2 ** 53 ? value : undefined;
  };
  if (type === "str" || type === "url") return { min: bound("minLength"), max: bound("maxLength") };
  if (type === "list") return { min: bound("minItems"), max: bound("maxItems") };
  if (type !== "int" && type !== "float") return {};
  const tightest = (inclusive: string, exclusive: string, direction: 1 | -1): number | undefined => {
    // In draft 4, the exclusive keyword is a flag on the inclusive one.
    const open = take(keywords, exclusive, isFlag)?.value ? bound(inclusive) : bound(exclusive);
    const bounds = [bound(inclusive), open === undefined ? open : stepInside(open, direction, type)].filter(isNumber);
    return bounds.sort((left, right) => direction * (right - left))[0];
  };
  return { min: tightest("minimum", "exclusiveMinimum", 1), max: tightest("maximum", "exclusiveMaximum", -1) };
}

/** Gives the `params` and `extra_params` of an action whose arguments a JSON Schema describes. */
export class SchemaConversion {
  private declarations = 0;

  constructor(
    private readonly root: Tree,
    private readonly report: Report,
  ) {}

  params(): { params: Tree; extra_params: Tree } {
    const { keywords } = flattenSchema(this.root, this.root, []);
    take(keywords, "type", (value): value is "object" => value === "object");
    take(keywords, "description", isText);
    const { fields, extra } = this.members(keywords, [this.root]);
    this.leftovers(keywords);
    return { params: derive(this.root, fields), extra_params: derive(this.root, extra) };
  }

  private members(keywords: Keywords, above: readonly Tree[]): { fields: Map<Key, Tree>; extra: string } {
    const isNames = (value: unknown): value is string[] => Array.isArray(value) && value.every(isText);
    const required = new Map(
      take(keywords, "required", isNames)
        ?.items()
        .map((name) => [name.value, name]),
    );
    const fields = new Map<Key, Tree>();
    for (const [name, schema] of take(keywords, "properties", isDict)?.entries() ?? []) {
      fields.set(name, this.declaration(schema, required.has(name), above));
    }
    for (const [name, mention] of required) {
      if (!fields.has(name)) fields.set(name, derive(mention, { type: "any", required: true }));
    }
    const isPlain = (value: unknown): value is unknown => isFlag(value) || JSON.stringify(value) === "{}";
    return { fields, extra: take(keywords, "additionalProperties", isPlain)?.value === false ? "deny" : "allow" };
  }

  private declaration(schema: Tree, required: boolean, above: readonly Tree[]): Tree {
    if (!isDict(schema.value) && schema.value !== true) {
      this.report(errorAt(schema.span, `a schema must be a mapping, but this is ${describeValue(schema.value)}`));
    }
    if (++this.declarations > MAX_DECLARATIONS || above.length > MAX_DEPTH) {
      const limits = `${MAX_DECLARATIONS} properties or ${MAX_DEPTH} levels`;
      this.report(errorAt(this.root.span, `with its references followed, this schema has more than ${limits}`));
      return derive(schema, { type: "any" });
    }
    const { keywords, nullable, visited } = flattenSchema(schema, this.root, above);
    const choices = takeChoices(keywords);
    const type = takeType(keywords, choices);
    const pattern = type === "str" || type === "url" ? take(keywords, "pattern", isPattern) : undefined;
    const items = type === "list" ? take(keywords, "items", isDict) : undefined;
    const { fields, extra } = type === "dict" ? this.members(keywords, visited) : {};
    const declaration = derive(schema, {
      type,
      // A null argument is absent, so one that may be null cannot be required.
      required: (required && !nullable) || undefined,
      enum: choices,
      ...takeBounds(keywords, type),
      pattern: pattern && derive(pattern, searchAsWhole(pattern.value)),
      items: items && this.declaration(items, false, visited),
      ...((fields?.size || extra === "deny") && { fields, extra_fields: extra }),
    });
    const description = [take(keywords, "description", isText)?.value.trim(), ...this.leftovers(keywords)];
    return amend(declaration, { description: description.filter(Boolean).join(" ") || undefined });
  }

  /** Reports the keywords that were not taken, and gives a note of each so that nothing is lost. */
  private leftovers(keywords: Keywords): string[] {
    return [...keywords].flatMap(([keyword, { keySpan, value }]) => {
      if (STRUCTURE.includes(keyword) || (keyword === "uniqueItems" && value === false)) return [];
      const written = `${keyword}: ${JSON.stringify(value)}`;
      if (ANNOTATIONS.includes(keyword) || keyword.startsWith("x-")) return `(${written})`;
      if (!KEYWORDS.includes(keyword)) {
        const message = `unknown JSON Schema keyword ${JSON.stringify(keyword)}`;
        this.report(errorAt(keySpan, message, didYouMean(keyword, KEYWORDS)));
      } else if (keyword === "type" && ![value].flat().every((type) => type === "null" || JSON_TYPES.has(type))) {
        const types = [...JSON_TYPES.keys()].join(", ");
        this.report(errorAt(keySpan, `unknown type ${JSON.stringify(value)}`, `JSON Schema has ${types}`));
      } else {
        const hint = "migrate the manifest, and say it with a type or a rule";
        this.report(warningAt(keySpan, `"${keyword}" cannot be enforced as written here, so it does nothing`, hint));
      }
      return `(not enforced: ${written})`;
    });
  }
}

type ConvertedParams = Required<Pick<ActionDocument, "params" | "extra_params">> & {
  /** What is malformed, or could not be enforced. Each such keyword is also noted in its param's description. */
  readonly problems: readonly Pick<Diagnostic, "severity" | "message">[];
};

/** The same for a schema that is plain data, such as an MCP tool's `inputSchema`. */
export function paramsFromJsonSchema(schema: unknown): ConvertedParams {
  if (nestsDeeperThan(schema, MAX_REQUEST_DEPTH)) {
    const message = `the schema is nested more than ${MAX_REQUEST_DEPTH} deep`;
    return { params: {}, extra_params: "deny", problems: [{ severity: "error", message }] };
  }
  const nowhere = { file: { name: "", text: "" }, start: 0, end: 0 };
  const place = { span: nowhere, keySpan: nowhere };
  const problems = new Map<string, Pick<Diagnostic, "severity" | "message">>();
  const report: Report = ({ severity, message }) => problems.set(message, { severity, message });
  const converted = new SchemaConversion(derive(place, schema), report).params();
  return { ...(derive(place, converted).value as Omit<ConvertedParams, "problems">), problems: [...problems.values()] };
}
