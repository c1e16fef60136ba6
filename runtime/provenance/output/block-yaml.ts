import { boolCoreTag, defineScalarTag, FAILSAFE_SCHEMA, load, NOT_RESOLVED, nullCoreTag } from "js-yaml";
import { attempt } from "../../../ir/attempt.js";

/** `007`, `1e3` and a twenty-digit account number are ids, which must not turn into other numbers. */
const PLAIN_NUMBER = /^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$/;

const NUMBER_TAG = defineScalarTag("tag:yaml.org,2002:float", {
  implicit: true,
  resolve: (source) => (PLAIN_NUMBER.test(source) ? Number(source) : NOT_RESOLVED),
  identify: () => false,
});
const schema = FAILSAFE_SCHEMA.withTags(nullCoreTag, boolCoreTag, NUMBER_TAG);

export function looksLikeYaml(text: string): boolean {
  return /^(?:---|- |-\r?\n|#|[^\n:]+:(?:\s|$))/.test(text.trimStart());
}

/** Undefined for what is not one sound YAML document, or gives a key twice. */
export function parseYaml(text: string): unknown {
  return attempt(() => load(text, { schema }));
}
