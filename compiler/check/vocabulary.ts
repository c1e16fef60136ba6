import type { Declaration } from "../../ir/action.js";
import type { ParsedType } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import { canonicalName } from "../../ir/text.js";
import { parseEmail } from "../../parsed/email.js";
import { composed, parsePath } from "../../parsed/path.js";
import { normalPath, parseHost, parseUrl } from "../../parsed/url.js";
import { didYouMean } from "../diagnostics/suggest.js";

export interface Complaint {
  readonly severity: "error" | "warning";
  readonly message: string;
  readonly hint?: string | undefined;
}

/**
 * The strings that a value can be. A literal that is compared with it is put into the same normal form, or draws a
 * complaint: otherwise `host == "Bad.test"` would be a rule that never fires.
 */
export interface Vocabulary {
  readonly word: (literal: string) => string | Complaint;
  /** The same for a prefix, suffix, substring or glob. */
  readonly part?: (literal: string) => string;
}

function normalForms(what: string, normalise: (text: string) => string | null | undefined): Vocabulary {
  return {
    word: (text) =>
      normalise(text) ?? { severity: "warning", message: `${quote(text)} is not ${what}, so nothing equals it` },
  };
}

/** A name in another script is compared as punycode. That can be done for whole labels, as a domain's suffix has. */
function hostPart(text: string): string {
  return text.toLowerCase().replace(/[^.*@]+/g, (label) => (/\P{ASCII}/u.test(label) && parseHost(label)) || label);
}

export const HOSTS: Vocabulary = {
  ...normalForms("a host name", (text) => (text === "" ? text : /[/?#@*]|:\d*$/.test(text) ? null : parseHost(text))),
  part: hostPart,
};

export const SCHEMES: Vocabulary = {
  ...normalForms("a scheme", (text) => /^[a-z][a-z0-9+.-]*(?=(?::\/*)?$)/.exec(text.toLowerCase())?.[0]),
  part: (text) => text.toLowerCase(),
};

function urlPath(text: string): string {
  return normalPath(text.replace(/[ \P{ASCII}]+/gu, encodeURIComponent));
}

export const URL_PATHS: Vocabulary = { word: urlPath, part: urlPath };

export const RELATIVE_PATHS: Vocabulary = { word: composed, part: composed };

export const PARSED_VOCABULARIES: Readonly<Partial<Record<ParsedType, Vocabulary>>> = {
  url: normalForms("a URL", (text) => parseUrl(text)?.text),
  email: {
    ...normalForms("one e-mail address", (text) => parseEmail(text)?.text),
    part: (text) => text.toLowerCase().replace(/@.*/s, hostPart),
  },
  path: { ...normalForms("an absolute path", (text) => parsePath(text, undefined)?.text), part: composed },
};

export function namesVocabulary(
  what: string,
  names: readonly string[],
  severity: Complaint["severity"] = "error",
): Vocabulary {
  const known = new Set(names);
  return {
    word: (text) =>
      known.has(text) ? text : { severity, message: `${quote(text)} is not ${what}`, hint: didYouMean(text, names) },
  };
}

export function caselessVocabulary(what: string, names: readonly string[]): Vocabulary {
  const exact = namesVocabulary(what, names);
  return { word: (text) => exact.word(canonicalName(text, names)) };
}

export function enumVocabulary({ name, enum: values }: Declaration): Vocabulary | undefined {
  return values && namesVocabulary(`one of the values of ${quote(name)}`, values.map(String), "warning");
}
