import { mayHoldLink } from "../../../ir/text.js";
import { parseHost } from "../../../parsed/url.js";
import { tldts } from "../libraries.js";
import { endOfWord } from "./tokens.js";

// A linkifier finds what is surely a link and stops where it surely ends. A guard needs the opposite: whatever some
// reader might follow, to the furthest point where it might end.

/** Top-level domains that far more often end a file's name. With `www.` or a path they are still links. */
const FILE_NAME = /^(?!www\.)[^/:?#]*\.(?:md|py|sh|rs|pl|pm|so|tf|mk|ps|zip|mov|cab|java)$/i;
/** Reserved or in private use, and so missing from the public suffix list. */
const UNLISTED_DOMAINS = new Set(["test", "example", "invalid", "localhost", "local", "internal", "lan", "corp"]);

const SCHEME = /(?:[a-z][a-z\d+-]{0,31})?:\/\/|\b(?:mailto|javascript):\S|\bdata:[\w.+-]{0,31}[/,;]|(?<=^|=)\/\/[\w[]/i;
const DOTTED = /[\p{L}\p{M}\p{N}\p{Cf}_%-]+(?:(?:[.．｡]|。(?=[a-z]))(?![_-])[\p{L}\p{M}\p{N}\p{Cf}_%-]+)*/giu;
const IP_ADDRESS = /^(?:\d{1,3}\.){3}\d{1,3}$/;
const GOES_ON = /^(?:\/|[?#][\w=]|:\d+\/)/;
const LOCAL_PART_GOES_ON = /^[\w+.-]{0,64}@\w/;
/** Where one reader ends a link and another does not. */
const MAY_END_LINK = /[()[\]{}"'`|,;]/;

export function isFileName(text: string): boolean {
  return FILE_NAME.test(text);
}

function isTopLevelDomain(label: string): boolean {
  const domain = /^[a-z]+$/i.test(label) ? label.toLowerCase() : parseHost(`a.${label}`)?.slice(2);
  return domain !== undefined && (UNLISTED_DOMAINS.has(domain) || tldts().parse(`a.b.${domain}`).isIcann === true);
}

function isHost(name: string): boolean {
  if (IP_ADDRESS.test(name)) return true;
  const labels = name.split(/[.．｡。]/);
  const last = labels.at(-1) as string;
  if (labels.length < 2 || !/^\p{L}/u.test(last)) return false;
  // Emphasis, a dash, or a script written without spaces may follow at once.
  const [leading] = /^[a-z]+(?=[_-]+$|--|[^\p{sc=Latin}\d_%-])/iu.exec(last) ?? [];
  return isTopLevelDomain(last) || (leading !== undefined && isTopLevelDomain(leading));
}

function startOfBareLink(piece: string): number {
  for (const { 0: name, index } of piece.matchAll(DOTTED)) {
    const rest = piece.slice(index + name.length, index + name.length + 80);
    const before = piece.slice(Math.max(index - 2, 0), index);
    if (!GOES_ON.test(rest)) {
      const inAddress = /[\p{L}\p{N}_]@$/u.test(before) || LOCAL_PART_GOES_ON.test(rest);
      const isDotFile = /^\/?\.$/.test(before) && UNLISTED_DOMAINS.has(name.slice(name.lastIndexOf(".") + 1));
      if (inAddress || isDotFile || isFileName(name)) continue;
    }
    if (isHost(name) || /^www\..+\../i.test(name)) return index + name.search(/[^_-]/);
  }
  return -1;
}

function startOfLink(piece: string): number {
  const scheme = piece.search(SCHEME);
  const bare = scheme === 0 ? -1 : startOfBareLink(scheme < 0 ? piece : piece.slice(0, scheme));
  return bare < 0 ? scheme : bare;
}

function linkAt(text: string, start: number): string {
  return text.slice(start, Math.max(endOfWord(text, start), start + 1));
}

/** The links in free text, as written. An e-mail address or a file's name is none. */
export function linksIn(text: string): string[] {
  if (!/[.:/。．｡]\S/.test(text) || !mayHoldLink(text)) return [];
  const links: string[] = [];
  for (const run of text.split(/[\s<>]+|\]\(/)) {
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
