import { decodeHTMLAttribute } from "entities/decode";

// What Markdown, HTML and CSS make of a text. Nothing here parses a document: renderers disagree on where a tag or a
// code span ends, so each place that could start a target is read as if it did.

const MOST_LAYERS = 4;

const MARKDOWN_ESCAPE = /\\([!-/:-@[-`{-~])/g;
const CSS_ESCAPE = /\\(?:([\da-f]{1,5})\s?|0([\da-f]{5})\s?|\n|([^\n]))/gi;

const MARKDOWN_TARGET = /\]([(:])[\s>]*(?=<((?:[^>\\]|\\.){0,9999})>|([^\0- ]*))/gs;
const AUTOLINK = /<([a-z][a-z\d+.-]+:[^\0- <>]*)>/gi;
const ATTRIBUTE =
  /(?<![\w-])(href|src|(?:image)?srcset|ping|(?:form)?action|poster|data|background|cite|codebase|longdesc|manifest|url)\s*=\s*(?="([^"]*)|'([^']*)|([^\t\n\f\r >]*))/gi;
const CSS_TARGET = /(?:url\(|image-set\(|@import)\s*(?="([^"]*)|'([^']*)|([^\s)]*))/gi;

function decodeCss(text: string): string {
  if (!/style/i.test(text)) return text;
  return text.replace(CSS_ESCAPE, (_, short?: string, long = short, other = "") =>
    long ? String.fromCodePoint(Number.parseInt(long, 16)) : other,
  );
}

/** The text, and what is left as each layer of entities and escapes is taken off. */
export function renderingsOf(text: string): string[] {
  // This is how HTML spells the `&` of a query, and no other link.
  let layer = [text.replaceAll("&amp;", "&")];
  const renderings = new Set(layer);
  for (let depth = 0; depth < MOST_LAYERS && layer.some((one) => /[&\\]/.test(one)); depth++) {
    const decoded = layer.flatMap((one) => [
      decodeHTMLAttribute(one),
      ...(depth < 2 ? [one.replace(MARKDOWN_ESCAPE, "$1"), decodeCss(one)] : []),
    ]);
    layer = decoded.filter((one) => !renderings.has(one) && renderings.add(one));
  }
  return [...renderings];
}

/** Up to the parenthesis that closes a Markdown link. */
function balanced(target: string): string {
  let depth = 0;
  for (const { 0: mark, index } of target.matchAll(/\\.|[()]/g)) {
    if (mark === "(") depth++;
    else if (mark === ")" && depth-- === 0) return target.slice(0, index);
  }
  return target;
}

function* writtenTargets(text: string): Generator<string> {
  for (const [, opening, enclosed, bare = ""] of text.matchAll(MARKDOWN_TARGET))
    yield enclosed ?? (opening === "(" ? balanced(bare) : bare);
  if (!/<[a-z]/i.test(text)) return;
  for (const [, target = ""] of text.matchAll(AUTOLINK)) yield target;
  for (const [, name = "", double, single, bare = ""] of text.matchAll(ATTRIBUTE)) {
    const value = double ?? single ?? bare;
    yield* /srcset|ping/i.test(name) ? value.split(/\s+,?|,\s+|(?<=\s\S{1,9}),/) : [value];
  }
  for (const [, double, single, bare = ""] of text.matchAll(CSS_TARGET)) yield double ?? single ?? bare;
}

/** Where markup leads, as a URL parser reads it. A relative target stays with the reader, and is left out. */
export function targetsIn(text: string): string[] {
  const targets: string[] = [];
  let room = 16 * text.length;
  for (const written of writtenTargets(text)) {
    // Targets that lie inside one another without end are no honest text, and nothing vouches for it as a link.
    room -= written.length;
    if (room < 0) return [text];
    for (const rendering of renderingsOf(written)) {
      const target = rendering.replace(/^[\0-\x20\s]+|[\t\n\r]/g, "").trimEnd();
      if (/^(?:[a-z][a-z\d+.-]*:|[/\\]{2})/i.test(target)) targets.push(target);
    }
  }
  return targets;
}
