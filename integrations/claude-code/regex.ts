// Loading RE2 and compiling a long pattern take a fifth of a hook call, and JavaScript's own engine next to nothing.
// That one backtracks, so it gets a moment, and only patterns that mean the same to both.

import { runInThisContext } from "node:vm";
import { compileRegex } from "../../ir/regex.js";

const MILLISECONDS = 20;

const ESCAPE = String.raw`\\[dsw!-/:-@[-\x60{-~]|\\[nrt](?!-)`;
const CLASS = String.raw`\[\^?(?:${ESCAPE}|[ -Z_-~]|(?<![[^])\^)+\]`;
const PART = String.raw`${ESCAPE}|\\b|${CLASS}|\(\?:|\((?!\?)|\{(?:0|[1-9]\d*)(?:,(?:[1-9]\d*)?)?\}|[ -')-\-/-Z^-z|~]`;
const SHARED_SYNTAX = new RegExp(`^(?:${PART})*$`);
/** Such a pattern cannot tell these from DEL, while the engines differ on some of them. */
const LIKE_DELETE = /[\v\P{ASCII}]/gu;

/** Undefined where it is for RE2 to say. */
export function nativeSearch(pattern: string, text: string): boolean | undefined {
  if (!SHARED_SYNTAX.test(pattern)) return undefined;
  const search = `new RegExp(${JSON.stringify(pattern)}).test(${JSON.stringify(text.replace(LIKE_DELETE, "\x7f"))})`;
  try {
    return runInThisContext(search, { timeout: MILLISECONDS });
  } catch {
    return undefined;
  }
}

/** Each native search starts a timer's thread, so RE2 is the quicker for many. */
let nativeSearchesLeft = 16;

/** `compileRegex` for a process that decides one call. */
export function compileRegexLate(pattern: string): (text: string) => boolean {
  let exact: ((text: string) => boolean) | undefined;
  return (text) => {
    const found = nativeSearchesLeft-- > 0 ? nativeSearch(pattern, text) : undefined;
    if (found !== undefined) return found;
    exact ??= compileRegex(pattern);
    return exact(text);
  };
}
