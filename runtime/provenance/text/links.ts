import { unescape as decodePercents } from "node:querystring";
import { isFileName, mayHoldLink } from "../../../ir/text.js";
import { isHost, isUnlistedDomain, isWebAddress } from "./hosts.js";
import { renderingsOf, targetsIn } from "./markup.js";
import { endOfWord } from "./tokens.js";

// A linkifier finds what is surely a link and stops where it surely ends. A guard needs the opposite: whatever some
// reader might follow, to the furthest point where it might end.

/** In prose a word before a colon is mostly a label. As the target of markup, any scheme counts. */
const SCHEME = new RegExp(
  [
    /(?:[a-z][a-z\d+-]{0,31})?:\/\//,
    /(?<![a-z\d])(?:https?|ftps?|wss?|mailto|javascript|vbscript|xmpp|sips?|skype|callto|facetime|magnet|bitcoin):[^\s*_]/,
    /(?<![a-z\d])(?:(?:tel|sms|geo):[+-]?\d|file:[/\\]|data:[\w.+-]{0,31}[/,;])/,
    // Those that open an application.
    /(?<![a-z\d])(?:(?:ms-|itms|vscode|web\+|x-apple)[a-z.-]{0,31}|search-ms|intent|msteams|zoommtg|smb):[a-z/#]/,
    // No label goes on with a query, so with one any scheme counts.
    /(?<![\w.+-])[a-z][a-z\d+-]{1,31}:[a-z][\w./-]{0,200}\?[\w-]{1,64}=/,
    /(?<![a-z\d/])\/\/[\p{L}\p{N}_[]/u,
    // A UNC path.
    /(?<![\w\\:])\\\\(?:[\p{L}\p{N}_.?-]{1,2}[\\/@]|[\p{L}\p{N}_.-]{3})/u,
  ]
    .map(({ source }) => source)
    .join("|"),
  "iu",
);
const DOTTED = /[\p{L}\p{M}\p{N}\p{Cf}_%-]+(?:(?:[.．｡]|。(?=[a-z]))(?![_-])[\p{L}\p{M}\p{N}\p{Cf}_%-]+)*/giu;
const GOES_ON = /^(?:\/|[?#][\w=]|:\d+\/)/;
const LOCAL_PART_GOES_ON = /^[\w+.-]{0,64}@\w/;
/** Where one reader ends a link and another does not. */
const MAY_END_LINK = /[()\]{}"'`|,;<]|(?<!\/\/)\[/;

/** Beside these a renderer may read something else than a tag: code, a table's cell, or a link's title. */
const IN_TAG = "[^\"'<>`|()[\\]{}\\n\\r]";
/**
 * An autolink, or a tag on one line. No other `>` is sure to end a link. Nor is this one if the tag's last quote comes
 * again before a space, since a linkifier that knows no HTML takes in all that is quoted.
 */
const TAG = new RegExp(
  `(?<!\\\\)<[a-z][a-z\\d+.-]*(?::(?:(?!\\s)${IN_TAG})*>|` +
    `(?: +[a-z][\\w:-]*(?:=(?:"${IN_TAG}*"|'${IN_TAG}*'|(?:(?!\\s)${IN_TAG})+))?){1,64} *\\/?>(?!(?<=(["'])\\/?>)[\\S\\ufeff]*\\1))`,
  "gi",
);
/** White space, the end of a Markdown link's text if its target is a link too, and where a sentence leads into one. */
const BETWEEN_RUNS = /[^\S\ufeff]+|\]\((?=[a-z]+:|www\.|\/\/)|(?<=[\p{Lo}，。、；：])(?=https?:\/\/)/iu;
/** A `<` ends a link, unless it may stand between quotes or brackets, as in `x.test/a(<b)`. */
const BEFORE_ANGLE = /^[^<([{"']*(?=<)/;
/** Where a sentence may go on with no space: at punctuation outside ASCII, or a caseless letter after an ASCII one. */
const SENTENCE_GOES_ON = /(?![\0-\x7f])\p{P}|(?<=[a-z\d)])\p{Lo}|\p{Bidi_Control}/iu;

function startOfBareLink(piece: string): number {
  for (const { 0: name, index } of piece.matchAll(DOTTED)) {
    const rest = piece.slice(index + name.length, index + name.length + 80);
    const before = piece.slice(Math.max(index - 2, 0), index);
    if (!GOES_ON.test(rest)) {
      const inAddress = /[\p{L}\p{N}_]@$/u.test(before) || LOCAL_PART_GOES_ON.test(rest);
      const isDotFile = /^\/?\.$/.test(before) && isUnlistedDomain(name.slice(name.lastIndexOf(".") + 1));
      if (inAddress || isDotFile || isFileName(name)) continue;
    }
    // A URL parser decodes the escapes in a host.
    if (isHost(name) || isHost(decodePercents(name))) return index + name.search(/[^_-]/);
  }
  return -1;
}

function startOfLink(piece: string): number {
  const scheme = piece.search(SCHEME);
  const bare = scheme === 0 ? -1 : startOfBareLink(scheme < 0 ? piece : piece.slice(0, scheme));
  const start = bare < 0 ? scheme : bare;
  return start < 0 ? piece.search(/(?<![a-z\d@/-])www\.[\w-]/i) : start;
}

/** Words that touch a link are left out of it, unless they could carry data or change its host. */
function withoutSentence(link: string): string {
  const end = link.search(SENTENCE_GOES_ON);
  if (end <= 0 || /[a-z/\\@=%]|\d{5}/i.test(link.slice(end).normalize("NFKC"))) return link;
  const start = link.indexOf("//") < 0 ? 0 : link.indexOf("//") + 2;
  const isInHost = !/[/?#]/.test(link.slice(start, end));
  // An escaped dot makes what follows a further label.
  if (isInHost && link.slice(start, end).includes("%")) return link;
  const domains = isInHost
    ? link
        .slice(end)
        .split(/[.。．｡]/)
        .slice(1)
    : [];
  return domains.some((domain) => isHost(`a.${/^[\p{L}\p{M}]*/u.exec(domain)}`)) ? link : link.slice(0, end);
}

function trimmed(written: string): string {
  const link = withoutSentence(written);
  return link.slice(0, Math.max(endOfWord(link), 1));
}

/** A link runs to the next space. One that begins inside it, where another reader starts anew, is a link as well. */
function linksInProse(text: string): string[] {
  const links: string[] = [];
  for (const run of text.replace(TAG, "$& ").split(BETWEEN_RUNS).filter(mayHoldLink)) {
    let offset = 0;
    let reached = 0;
    for (const piece of run.split(MAY_END_LINK)) {
      const start = startOfLink(piece);
      if (start >= 0) {
        const rest = offset < reached ? piece.slice(start) : run.slice(offset + start);
        const written = BEFORE_ANGLE.exec(rest)?.[0] ?? rest;
        links.push(trimmed(written));
        reached = Math.max(reached, offset + start + written.length);
      }
      offset += piece.length + 1;
    }
  }
  return links;
}

/** The links in free text, as it is written and as it may be rendered. An e-mail address or a file's name is none. */
export function linksIn(text: string): string[] {
  if (!mayHoldLink(text)) return [];
  const links = renderingsOf(text).flatMap((rendering) => linksInProse(rendering).concat(targetsIn(rendering)));
  // A tool may take the whole text for an address where no reader would, as with `localhost:8080/a`.
  return links.length === 0 && !text.trim().includes(" ") && isWebAddress(text) ? [text] : [...new Set(links)];
}
