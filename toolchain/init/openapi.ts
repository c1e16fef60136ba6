import { posix } from "node:path";
import { at, type Dict, isDict, member } from "../../ir/data.js";

/** Gives the content of a file that a `$ref` names, by its path from the document's folder. */
export type ReadBeside = (path: string) => unknown;

const METHODS = ["get", "head", "post", "put", "patch", "delete"];
/** Schemas name each other in circles, so what lies deeper is left open. */
const MAX_DEPTH = 5;
const MAX_SCHEMAS = 2000;
/** What a schema or a parameter says that a manifest has a use for. */
const KEPT = `type description enum const format pattern nullable minimum maximum exclusiveMinimum exclusiveMaximum
  minLength maxLength minItems maxItems`.split(/\s+/);

const dictOf = (value: unknown): Dict => (isDict(value) ? value : {});
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export function isOpenApi(value: unknown): value is Dict {
  return isDict(value) && ["openapi", "swagger"].some((key) => /^\d/.test(String(member(value, key))));
}

/** A part of a document, and the file in which its references start. */
interface OpenApiPart {
  readonly value: unknown;
  readonly file: string;
}

class OpenApiDocument {
  readonly #files: Map<string, unknown>;
  #room = 0;

  constructor(
    root: Dict,
    private readonly warn: (message: string) => void,
    private readonly readBeside?: ReadBeside,
  ) {
    this.#files = new Map([["", root]]);
  }

  /** With its `$ref` followed. */
  open({ value, file }: OpenApiPart, followed: readonly string[] = []): OpenApiPart & { readonly value: Dict } {
    const { $ref, ...rest } = dictOf(value);
    if (typeof $ref !== "string") return { value: rest, file };
    const [path = "", pointer = ""] = $ref.split("#");
    const other = path === "" ? file : posix.join(posix.dirname(file), path);
    try {
      if (path.includes(":") || followed.includes(other + pointer)) throw new Error("it is an address, or a circle");
      if (!this.#files.has(other)) this.#files.set(other, this.readBeside?.(other));
      const keys = decodeURIComponent(pointer).split("/").slice(1);
      const step = (node: unknown, key: string): unknown =>
        at(node, Array.isArray(node) ? Number(key) : key.replaceAll("~1", "/").replaceAll("~0", "~"));
      const target = keys.reduce(step, this.#files.get(other));
      if (target === undefined) throw new Error("nothing is there");
      const opened = this.open({ value: target, file: other }, [...followed, other + pointer]);
      return { ...opened, value: { ...opened.value, ...rest } };
    } catch (error) {
      this.warn(`the $ref ${JSON.stringify($ref)} is not followed: ${(error as Error).message}`);
      return { value: rest, file };
    }
  }

  /** As plain JSON Schema, with no references. */
  schema(part: OpenApiPart, isRequest: boolean, depth = 0, hops = 0): Dict {
    if (depth + hops === 0) this.#room = MAX_SCHEMAS;
    const { value, file } = this.open(part);
    const own = Object.fromEntries(Object.entries(value).filter(([key]) => KEPT.includes(key)));
    if (own.type === "file") own.type = "string";
    if (value["x-nullable"]) own.nullable = true;
    if (typeof own.format === "string" && /^(?:u?int|float|double|byte|binary)/.test(own.format)) delete own.format;
    if (depth > MAX_DEPTH || hops > MAX_DEPTH || this.#room-- < 0) return own;
    const inner = (child: unknown): Dict => this.schema({ value: child, file }, isRequest, depth + 1);
    const beside = (child: unknown): Dict => this.schema({ value: child, file }, isRequest, depth, hops + 1);
    const given = Object.entries(dictOf(value.properties));
    const unsent = given.filter(([, child]) => isRequest && this.open({ value: child, file }).value.readOnly);
    const plain = {
      ...own,
      properties: Object.fromEntries(given.map(([name, child]) => [name, inner(child)])),
      required: listOf(value.required).filter((name) => !unsent.some(([key]) => key === name)),
      ...(value.items !== undefined && { items: inner(value.items) }),
    };
    const options = listOf(value.oneOf ?? value.anyOf).map(beside);
    return merged([...listOf(value.allOf).map(beside), ...either(options), plain]);
  }
}

function merged(schemas: readonly Dict[]): Dict {
  const { properties: _, required: __, ...rest } = Object.assign({}, ...schemas);
  const properties = Object.fromEntries(schemas.flatMap((schema) => Object.entries(dictOf(schema.properties))));
  const required = [...new Set(schemas.flatMap((schema) => listOf(schema.required)))];
  return {
    ...rest,
    ...(Object.keys(properties).length > 0 && { properties }),
    ...(required.length > 0 && { required }),
  };
}

/** What lets each of the options through: the one that is not null, or the fields of all. */
function either(all: readonly Dict[]): Dict[] {
  const options = all.filter(({ type }) => type !== "null");
  const nullable = options.length < all.length ? [{ nullable: true }] : [];
  if (options.length <= 1) return [...options, ...nullable];
  if (!options.every(({ properties }) => properties)) return nullable;
  const fields = new Map<string, Dict[]>();
  for (const [name, field] of options.flatMap(({ properties }) => Object.entries(dictOf(properties))))
    fields.set(name, [...(fields.get(name) ?? []), field as Dict]);
  const common = ([first, ...others]: Dict[]): unknown =>
    others.every((other) => JSON.stringify(other) === JSON.stringify(first)) ? first : {};
  return [{ properties: Object.fromEntries([...fields].map(([name, each]) => [name, common(each)])) }, ...nullable];
}

/** The schema of a parameter, a request's body or a response. In version 2 a plain parameter is its own schema. */
function schemaIn({ value, file }: OpenApiPart): OpenApiPart {
  const media = Object.entries(dictOf(member(value, "content")));
  const [, content] = media.find(([type]) => type.includes("json")) ?? media[0] ?? [];
  return { value: member(content ?? value, "schema") ?? value, file };
}

/** One flat object, as bridges from OpenAPI to tools make it: the parameters, and the fields of the body. */
function argumentsOf(document: OpenApiDocument, parameters: readonly OpenApiPart[], requestBody: OpenApiPart): Dict {
  const opened = parameters.map((part) => document.open(part));
  const named = new Map(opened.filter(({ value }) => value.in !== "body").map((part) => [part.value.name, part]));
  const parts = [...named].map(([name, part]): Dict => {
    const schema = { description: part.value.description, ...document.schema(schemaIn(part), true) };
    // A bridge most often sets headers itself.
    const isRequired = part.value.in === "path" || (part.value.required && !/header|cookie/.test(`${part.value.in}`));
    return { properties: { [String(name)]: JSON.parse(JSON.stringify(schema)) }, required: isRequired ? [name] : [] };
  });
  const body = opened.findLast(({ value }) => value.in === "body") ?? document.open(requestBody);
  if (Object.keys(body.value).length === 0) return { type: "object", ...merged(parts) };
  const schema = document.schema(schemaIn(body), true);
  const { properties = { body: schema }, required = schema.properties ? [] : ["body"] } = schema;
  return { type: "object", ...merged([{ properties, required }, ...parts]) };
}

/** Each operation of an OpenAPI 2 or 3 document, as MCP lists a tool. */
export function operationsOf(root: Dict, warn: (message: string) => void, readBeside?: ReadBeside): Dict[] {
  const document = new OpenApiDocument(root, warn, readBeside);
  return Object.entries(dictOf(root.paths)).flatMap(([path, written]) => {
    const { value: item, file: itemFile } = document.open({ value: written, file: "" });
    return METHODS.filter((method) => isDict(item[method])).map((method) => {
      const { value: operation, file } = document.open({ value: item[method], file: itemFile });
      const parameters = [
        ...listOf(item.parameters).map((value) => ({ value, file: itemFile })),
        ...listOf(operation.parameters).map((value) => ({ value, file })),
      ];
      const [, success] = Object.entries(dictOf(operation.responses)).find(([code]) => code.startsWith("2")) ?? [];
      const output = document.schema(schemaIn(document.open({ value: success, file })), false);
      // A search may be posted, so there its name and summary decide.
      const isSearch = method === "post" && /\/_?(?:search|lookup)\/?$/.test(path);
      return {
        name: String(operation.operationId || [method, ...(path.match(/[\p{L}\p{N}]+/gu) ?? [])].join("_")),
        description: operation.summary || operation.description,
        inputSchema: argumentsOf(document, parameters, { value: operation.requestBody, file }),
        outputSchema: output.properties || output.items ? output : undefined,
        annotations: { readOnlyHint: isSearch ? undefined : method === "get" || method === "head", method },
      };
    });
  });
}
