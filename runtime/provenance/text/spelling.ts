import type { DeclaredType } from "../../../ir/action.js";
import type { Scalar } from "../../../ir/expression.js";
import { parseEmail } from "../../../parsed/email.js";
import { parseUrl } from "../../../parsed/url.js";
import { withPlainCharacters } from "./characters.js";
import { isWebAddress, namesHost } from "./hosts.js";
import { amountsIn, groupedIn, joinedValue, numberOf } from "./numbers.js";

// The other ways to write an address, a link or a number. Text that vouches is also filed under its normal spellings,
// and a value is looked up under each spelling that would vouch for it. A spelling that must not pass for a plain token
// starts with a line break, which no token holds, and names its sort.

const ADDRESS = /^(?:mailto:)?[^\s/:<>@]+@[^\s/:<>@]+$/i;
const MAY_BE_LINK = /^[a-z]+:\/\/|^[^\s/@]+\.\p{L}|^\d+\.\d+\.\d+\.\d|^localhost\b/iu;
/** Most addresses and links are written in their normal form, and need no parser. */
const NORMAL_ADDRESS = /^[a-z\d._+-]+@[a-z\d.-]+\.[a-z]+$/;
const NORMAL_LINK = /^(?:https?:\/\/)?[a-z\d.-]+\.[a-z]+(?:\/[\w-]+(?:\.\w+)?)*\/?(?:\?[\w=&-]+)?$/;
const SCHEME = /^(?:[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))|[/\\]{2})/i;

/** For each scheme, how the link that vouches may begin. `https` vouches for no other. */
const VOUCHING_SCHEMES: ReadonlyMap<string, readonly string[]> = new Map([
  ["https", ["https://", "", "http://"]],
  ["http", ["http://", ""]],
  ...["ws", "wss", "ftp", "ftps"].map((scheme): [string, string[]] => [scheme, [`${scheme}://`]]),
]);

export function addressSpellings(text: string): string[] {
  const address = parseEmail(text.replace(/^mailto:/i, ""));
  if (address === null) return [];
  return NORMAL_ADDRESS.test(address.text) ? [`\n@ ${address.text}`, address.text] : [`\n@ ${address.text}`];
}

function numberSpelling(value: number): string {
  return `\n# ${value}`;
}

/** Its scheme stays as it was written, or left out. */
function normalLink(token: string): string | null {
  const url = parseUrl(token);
  if (url === null || !VOUCHING_SCHEMES.has(url.scheme)) return null;
  return SCHEME.test(token) ? url.text : namesHost(token) ? url.text.slice("https://".length) : null;
}

/** The links that vouch for this one: with or without `www.` and a last slash, and under no safer scheme. */
function linkSpellings(text: string): string[] {
  if (/^tel:/i.test(text)) return [text.slice("tel:".length)];
  const url = parseUrl(text);
  // Other schemes make something else of a host, as `javascript://` and `file://` do.
  const schemes = url && VOUCHING_SCHEMES.get(url.scheme);
  if (!url || !schemes) return [];
  const [, place = "", query = ""] =
    /^(?:www\.(?=[^./]+\.))?([^?#]*?)\/?([?#].*)?$/.exec(url.text.slice(url.scheme.length + 3)) ?? [];
  const sites = /^[^./]+\./.test(place) ? ["", "www."] : [""];
  const bare = sites.flatMap((www) => [`${www}${place}${query}`, `${www}${place}/${query}`]);
  const spellings = schemes.flatMap((scheme) => (scheme ? bare.map((rest) => scheme + rest) : bare.filter(namesHost)));
  // Sessions of 0.1.0 filed a link in lower case and with no scheme, so that speaks only for the safest such link.
  return url.scheme === "https" && namesHost(place) ? [...spellings, `\n/ ${place}${query}`] : spellings;
}

/** Under which a token that vouches is also filed. */
export function spellingOfToken(token: string): string | null {
  if (!/[@.,:+]/.test(token) || NORMAL_ADDRESS.test(token) || NORMAL_LINK.test(token)) return null;
  if (ADDRESS.test(token)) return addressSpellings(token)[0] ?? null;
  const number = numberOf(token);
  if (number !== null) return String(number) === token ? null : numberSpelling(number);
  return MAY_BE_LINK.test(token) ? normalLink(token) : null;
}

/** Under which a text that vouches is also filed, for what may span several of its tokens. */
export function spellingsInText(text: string): string[] {
  const plain = /[^\0-\x7f]/.test(text) ? withPlainCharacters(text) : text;
  if (!/\d/.test(plain)) return [];
  return [...amountsIn(plain).map(numberSpelling), ...groupedIn(plain)];
}

/** Under which a value is also looked up. A file's name has none, so its letter case counts. */
export function spellingsOfValue(value: Scalar, type: DeclaredType | undefined): string[] {
  if (typeof value !== "string") return typeof value === "number" ? [numberSpelling(value)] : [];
  if (type === "path" || type === "shell") return [];
  if (type === "email" || ADDRESS.test(value)) return addressSpellings(value);
  if (type === "url" || (!/\s/.test(value) && isWebAddress(value))) return linkSpellings(value);
  const joined = joinedValue(value);
  return joined === null ? [] : [joined];
}

/** Whether the very text of a URL can vouch for it. A bare word or a file's name vouches for no host. */
export function isWrittenAsLink(text: string): boolean {
  return SCHEME.test(text) || namesHost(text);
}
