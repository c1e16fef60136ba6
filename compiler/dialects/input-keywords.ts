// What the keywords of JSON Schema mean for a declaration.

import { nextUp } from "../../ir/doubles.js";
import type { TypeName } from "../document/declaration.js";

/** They constrain nothing, and are kept in the description. */
export const ANNOTATIONS = "title default examples example deprecated readOnly writeOnly $comment".split(" ");

/** They only serve `$ref`, or name the schema. */
export const STRUCTURE = "$schema $id $defs definitions".split(" ");

export const KEYWORDS = [
  ...ANNOTATIONS,
  ...STRUCTURE,
  ..."$ref $anchor $dynamicRef $dynamicAnchor description type nullable enum const".split(" "),
  ..."allOf anyOf oneOf not if then else discriminator".split(" "),
  ..."minimum maximum exclusiveMinimum exclusiveMaximum multipleOf".split(" "),
  ..."minLength maxLength pattern format contentEncoding contentMediaType contentSchema".split(" "),
  ..."items prefixItems additionalItems unevaluatedItems minItems maxItems uniqueItems".split(" "),
  ..."contains minContains maxContains".split(" "),
  ..."properties required additionalProperties patternProperties unevaluatedProperties propertyNames".split(" "),
  ..."minProperties maxProperties dependencies dependentRequired dependentSchemas".split(" "),
];

/** The nearest value of the type beyond an exclusive bound. */
export function stepInside(bound: number, direction: 1 | -1, type: TypeName): number {
  if (type === "int") return direction > 0 ? Math.floor(bound) + 1 : Math.ceil(bound) - 1;
  return direction > 0 ? nextUp(bound) : -nextUp(-bound);
}

/** JSON Schema searches with an ECMAScript pattern, where a declaration matches the whole value with RE2. */
export function searchAsWhole(search: string): string {
  const pattern = search.replace(/\\(?:u([0-9a-fA-F]{4})|.)/gs, (all, code?: string) => (code ? `\\x{${code}}` : all));
  const isAnchored = /^\^(?:[^|\\]|\\.)*\$$/s.test(pattern);
  return isAnchored ? pattern : `(?s:.*)(?:${pattern})(?s:.*)`;
}
