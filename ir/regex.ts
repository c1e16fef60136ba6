import { RE2JS } from "re2js";

/** An RE2 search, in linear time. Throws on a pattern that RE2 does not take. */
export function compileRegex(pattern: string): (text: string) => boolean {
  const regex = RE2JS.compile(pattern);
  return (text) => regex.test(text);
}
