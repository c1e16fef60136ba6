import type { DeclaredType } from "../../../ir/action.js";
import { parseEmail } from "../../../parsed/email.js";
import { parseUrl } from "../../../parsed/url.js";
import { isFileName, linksIn } from "./links.js";

// One spelling for all the ways to write an address, a link or a number. Each starts with a line break, which no token
// holds, and names its sort.

const ADDRESS = /^(?:mailto:)?[^\s/:<>@]+@[^\s/:<>@]+$/i;
const MAY_BE_LINK = /^[a-z]+:\/\/|^[^\s/@]+\.\p{L}|^\d+\.\d+\.\d+\.\d|^localhost\b/iu;
const NUMBER = /^[-+]?(?:0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:,\d{3}){1,4})(?:\.\d{1,15})?$/;

function addressSpelling(text: string): string | null {
  const address = parseEmail(text.replace(/^mailto:/i, ""));
  return address && `\n@ ${address.text}`;
}

function linkSpelling(text: string): string | null {
  const url = parseUrl(text);
  // Other schemes make something else of a host, as `javascript://` and `file://` do.
  if (url === null || !/^(?:https?|wss?|ftps?)$/.test(url.scheme)) return null;
  const rest = url.text.slice(url.scheme.length + 3).toLowerCase();
  return `\n/ ${rest.replace(/^www\.(?=[^./]+\.)/, "").replace(/^([^?#]*)\/(?=$|[?#])/, "$1")}`;
}

function numberSpelling(value: number): string {
  return `\n# ${value}`;
}

/** Under which a token that vouches is also filed. */
export function spellingOfToken(token: string): string | null {
  if (!/[@.,:+]/.test(token)) return null;
  if (ADDRESS.test(token)) return addressSpelling(token);
  if (NUMBER.test(token)) return numberSpelling(Number(token.replaceAll(",", "")));
  return MAY_BE_LINK.test(token) && !isFileName(token) ? linkSpelling(token) : null;
}

/** Under which a value is also looked up. A file's name has none, so its letter case counts. */
export function spellingOfValue(value: string | number | boolean, type: DeclaredType | undefined): string | null {
  if (typeof value !== "string") return typeof value === "number" ? numberSpelling(value) : null;
  if (type === "email") return addressSpelling(value);
  if (type === "path" || type === "shell" || /\s/.test(value)) return null;
  if (ADDRESS.test(value)) return addressSpelling(value);
  return type === "url" || (MAY_BE_LINK.test(value) && linksIn(value)[0] === value) ? linkSpelling(value) : null;
}
