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
    /(?<![a-z\d])(?:(?:tel|sms|geo):[+-]?\d|file:[/\\]|data:[\w.+-]{0,31}[/,;]|(?:ms-[a-z-]{1,31}|search-ms):[a-z/])/,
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
const MAY_END_LINK = /[()\]{}"'`|,;]|(?<!\/\/)\[/;

const PAIRS = [
  ["(", ")"],
  ["[", "]"],
  ["{", "}"],
  ['"', '"'],
  ["'", "'"],
] as const;

/** A tag or an autolink as Markdown reads it. No other `>` is sure to end a link. */
const TAG =
  /(?<!\\)(<[a-z][a-z\d+.-]*(?::[^\s<>`]*|(?:\s+[a-z_:][\w.:-]*(?:=(?:"[^"<>`]*"|'[^'<>`]*'|[^\s"'<>`]+))?){1,64}\s*\/?))>/gi;
/** White space, `<`, the end of a Markdown link's text if its target is a link too, and where a sentence leads into one. */
const BETWEEN_RUNS = /(?:[^\S\ufeff]|<)+|\]\((?=[a-z]+:|www\.|\/\/)|(?<=[\p{Lo}，。、；：])(?=https?:\/\/)/iu;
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
    if (isHost(name)) return index + name.search(/[^_-]/);
  }
  return -1;
}

function startOfLink(piece: string): number {
  const scheme = piece.search(SCHEME);
  const bare = scheme === 0 ? -1 : startOfBareLink(scheme < 0 ? piece : piece.slice(0, scheme));
  const start = bare < 0 ? scheme : bare;
  return start < 0 ? piece.search(/(?<![a-z\d.@/-])www\.[\w-]/i) : start;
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

function linkAt(text: string, start: number): string {
  const link = withoutSentence(text.slice(start));
  return link.slice(0, Math.max(endOfWord(link), 1));
}

/** A linkifier runs past a `<` or `>` that stands between quotes or brackets, as in `x.test/a(<b)`. */
function linkPastAngle(run: string): string[] {
  const closings = PAIRS.map(([, close]) => run.lastIndexOf(close));
  let offset = 0;
  for (const piece of run.split(/[<>]/)) {
    const end = offset + piece.length;
    const start = closings.some((at) => at > end) && mayHoldLink(piece) ? startOfLink(piece) : -1;
    const isOpen = ([open, close]: (typeof PAIRS)[number], index: number): boolean =>
      piece.lastIndexOf(open) > start &&
      piece.lastIndexOf(open) >= piece.lastIndexOf(close) &&
      (closings[index] as number) > end;
    if (start >= 0 && PAIRS.some(isOpen)) return [run.slice(offset + start)];
    offset = end + 1;
  }
  return [];
}

function linksInProse(text: string): string[] {
  const links = text.includes("<") ? text.split(/[^\S\ufeff]+/).flatMap(linkPastAngle) : [];
  for (const run of text.replace(TAG, "$1 ").split(BETWEEN_RUNS)) {
    if (!mayHoldLink(run)) continue;
    let offset = 0;
    let isFirst = true;
    for (const piece of run.split(MAY_END_LINK)) {
      const start = startOfLink(piece);
      if (start >= 0) {
        links.push(isFirst ? linkAt(run, offset + start) : linkAt(piece, start));
        isFirst = false;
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
