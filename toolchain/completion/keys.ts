import type * as z from "zod";
import type { Path } from "../../compiler/document/manifest.js";
import { manifestJsonSchema } from "../../compiler/json-schema.js";
import { member } from "../../ir/data.js";

export interface CompletionItem {
  readonly label: string;
  readonly kind: "key" | "value" | "variable" | "field" | "function";
  /** A type or a usage. */
  readonly detail?: string;
  readonly description?: string;
}

type JsonSchema = z.core.JSONSchema.JSONSchema;

const ROOT = manifestJsonSchema() as JsonSchema;
const definitions = ROOT.definitions as Readonly<Record<string, JsonSchema>>;

/** The schema, and all that it refers to or is a union of. */
function formsOf(schema: JsonSchema): JsonSchema[] {
  const referred = schema.$ref && definitions[schema.$ref.split("/").at(-1) as string];
  const parts = [referred || [], schema.anyOf ?? [], schema.oneOf ?? [], schema.allOf ?? []].flat();
  return [schema, ...parts.flatMap(formsOf)];
}

function formsAt(path: Path): JsonSchema[] {
  return path.reduce(
    (forms, key) =>
      forms.flatMap(({ items, properties, additionalProperties }) => {
        const inner = typeof key === "number" ? items : (member(properties, key) ?? additionalProperties);
        return typeof inner === "object" ? formsOf(inner as JsonSchema) : [];
      }),
    formsOf(ROOT),
  );
}

export function keysAt(path: Path): CompletionItem[] {
  return formsAt(path)
    .flatMap(({ properties = {} }) => Object.entries(properties))
    .map(([label, schema]) => ({
      label,
      kind: "key",
      description: formsOf(schema as JsonSchema).find(({ description }) => description)?.description,
    }));
}

export function valuesAt(path: Path): CompletionItem[] {
  return formsAt(path)
    .flatMap((form) => form.enum ?? (form.type === "boolean" ? [true, false] : []))
    .map((value) => ({ label: String(value), kind: "value" }));
}
