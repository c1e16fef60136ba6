import { type FullDeclarationDocument, inFull } from "../../compiler/document/declaration.js";
import type { Dict } from "../../ir/data.js";
import { memberText, quoteList } from "../../ir/print.js";
import { roundedUp } from "../cost/rounding.js";
import type { Params } from "../init/params.js";
import { namesDestination, namesIdentifier } from "./names.js";
import type { Observed } from "./observed.js";

const MAX_ENUM_SIZE = 8;
const JSON_TYPES = { str: "string", float: "number", bool: "boolean", list: "array", dict: "object", any: undefined };

/** The JSON Schema that a tool seems to have. */
export function schemaOf({ kind = "any", items, fields, count, hasOtherFields }: Observed): Dict {
  if (kind === "list" && items) return { type: "array", items: schemaOf(items) };
  if (kind !== "dict") return kind === "any" ? {} : { type: JSON_TYPES[kind] };
  const isAlways = (name: string): boolean => fields.get(name)?.count === count;
  return {
    type: "object",
    properties: Object.fromEntries([...fields].map(([name, field]) => [name, schemaOf(field)])),
    required: [...fields.keys()].filter(isAlways),
    additionalProperties: hasOtherFields,
  };
}

/** What held for every value of a param. */
export interface ParamBound {
  readonly path: readonly string[];
  readonly noun: string;
  readonly condition: string;
}

interface ParamPlace {
  readonly subject: string;
  readonly path: readonly string[];
  /** Turns a test of `subject` into one of the whole call. */
  readonly enclose: (test: string) => string;
}

export interface Bounding {
  /** The schema is inferred, so a param may be given the type that its values had. */
  readonly isInferred: boolean;
  readonly isRead: boolean;
}

function testOf(observed: Observed, declared: FullDeclarationDocument, subject: string, how: Bounding): string[] {
  const { name, least, most, values, format, isSecret } = observed;
  if (isSecret || declared.enum) return [];
  if (declared.type === "int" || declared.type === "float") {
    if (how.isRead || namesIdentifier(name) || least > most) return [];
    const ceiling = most > 0 ? Math.min(Number(roundedUp(most)), 2 ** 53) : 0;
    return ["range", `${least < 0 ? "" : `${subject} >= 0 && `}${subject} <= ${ceiling}`];
  }
  if (!["str", "url"].includes(declared.type) || !how.isInferred) return [];
  if (format) {
    const bounds = observed.formats.get(format);
    if (!bounds?.isWhole || bounds.known.size === 0) return [];
    // A URL of another form asks, where its type would deny.
    if (declared.type === "url") declared.type = "str";
    if (format.type === "path" || format.type === "shell") declared.type = format.type;
    return [format.noun, format.condition(subject, bounds.sorted())];
  }
  const { size } = values.known;
  const hasSettled =
    namesDestination(name) || (!how.isRead && size <= MAX_ENUM_SIZE && values.common().length === size);
  return values.isWhole && size > 0 && hasSettled ? ["values", `${subject} in ${quoteList(values.sorted())}`] : [];
}

function boundsAt(
  observed: Observed,
  declared: FullDeclarationDocument,
  place: ParamPlace,
  how: Bounding,
): ParamBound[] {
  if (declared.fields) return boundsOf(observed, declared.fields, how, place);
  if (declared.items && observed.items) {
    const subject = `item${observed.depth > 1 ? observed.depth : ""}`;
    const enclose = (test: string): string => place.enclose(`${place.subject}.all(${subject}, ${test})`);
    return boundsAt(observed.items, inFull(declared.items), { ...place, subject, enclose }, how);
  }
  const [noun, test] = testOf(observed, declared, place.subject, how);
  return noun && test ? [{ path: place.path, noun, condition: place.enclose(test) }] : [];
}

export function boundsOf(
  observed: Observed,
  params: Params,
  how: Bounding,
  { subject, path, enclose }: ParamPlace = { subject: "args", path: [], enclose: (test) => test },
): ParamBound[] {
  return Object.entries(params).flatMap(([name, written]) => {
    const [field, declared, member] = [observed.fields.get(name), inFull(written), memberText(subject, name)];
    const isThere = declared.required || declared.type === "list";
    const inner = (test: string): string => enclose(isThere ? test : `!has(${member}) || (${test})`);
    return field ? boundsAt(field, declared, { subject: member, path: [...path, name], enclose: inner }, how) : [];
  });
}
