import type { Path } from "../../compiler/document/manifest.js";
import { manifestJsonSchema } from "../../compiler/json-schema.js";
import { member } from "../../ir/data.js";
import type { CompletionItem } from "./suggestion.js";

interface Schema {
  readonly $ref?: string;
  readonly anyOf?: readonly Schema[];
  readonly oneOf?: readonly Schema[];
  readonly allOf?: readonly Schema[];
  readonly definitions?: Readonly<Record<string, Schema>>;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema | boolean;
  readonly items?: Schema;
  readonly type?: string;
  readonly enum?: readonly unknown[];
  readonly description?: string;
}

const ROOT: Schema = manifestJsonSchema();

/** The schema, and all that it refers to or is a union of. */
function formsOf(schema: Schema): Schema[] {
  const referred = schema.$ref && ROOT.definitions?.[schema.$ref.split("/").at(-1) as string];
  const parts = [referred || [], schema.anyOf ?? [], schema.oneOf ?? [], schema.allOf ?? []].flat();
  return [schema, ...parts.flatMap(formsOf)];
}

function formsAt(path: Path): Schema[] {
  return path.reduce(
    (forms, key) =>
      forms.flatMap(({ items, properties, additionalProperties }) => {
        const inner = typeof key === "number" ? items : (member(properties, key) ?? additionalProperties);
        return typeof inner === "object" ? formsOf(inner as Schema) : [];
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
      description: formsOf(schema).find(({ description }) => description)?.description,
    }));
}

export function valuesAt(path: Path): CompletionItem[] {
  return formsAt(path)
    .flatMap((form) => form.enum ?? (form.type === "boolean" ? [true, false] : []))
    .map((value) => ({ label: String(value), kind: "value" }));
}
