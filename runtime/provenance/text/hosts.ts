import { parse } from "tldts";
import { impliedHost, mayBeFileName } from "../../../ir/text.js";
import { parseHost } from "../../../parsed/url.js";

// Which dotted names are hosts, and which are words or the names of files.

/** Reserved or in private use, and so missing from the public suffix list. */
const UNLISTED_DOMAINS = new Set(["test", "example", "invalid", "localhost", "local", "internal", "lan", "corp"]);
const IP_ADDRESS = /^(?:\d{1,3}\.){3}\d{1,3}$/;

export function isUnlistedDomain(label: string): boolean {
  return UNLISTED_DOMAINS.has(label);
}

function isTopLevelDomain(label: string): boolean {
  const domain = /^[a-z]+$/i.test(label) ? label.toLowerCase() : parseHost(`a.${label}`)?.split(".").at(-1);
  // The list has some countries only with their second level, as in `co.za`.
  return domain !== undefined && (isUnlistedDomain(domain) || parse(`a.co.${domain}`).isIcann === true);
}

export function isHost(name: string): boolean {
  if (IP_ADDRESS.test(name) || /^www\..+\../i.test(name)) return true;
  const labels = name.split(/[.．｡。]/);
  const last = labels.at(-1) as string;
  if (labels.length < 2 || !/^[\p{L}\p{Cf}%]/u.test(last)) return false;
  // Emphasis, a dash, or a script written without spaces may follow at once.
  const [leading] = /^[a-z]+(?=[_-]+$|--|[^\p{sc=Latin}\d_%-])/iu.exec(last) ?? [];
  return isTopLevelDomain(last) || (leading !== undefined && isTopLevelDomain(leading));
}

/** The text is wholly a web address, with or without a scheme. */
export function isWebAddress(text: string): boolean {
  const host = impliedHost(text);
  if (!host) return host === "";
  const name = parseHost(host) ?? "";
  // Whoever owns a domain may answer for any name below it, but nobody owns one with other marks in it.
  return /(?:^|\.)[\w-]+\.[\w-]+$/.test(name) && isHost(name);
}

/** Whether whoever wrote this, with no scheme, surely meant a host. `admin`, `src/a` and `setup.py:40` name none. */
export function namesHost(text: string): boolean {
  const [, host = "", rest = ""] = /^([^/?#:]*)(.*)/.exec(text) ?? [];
  if (/^localhost$/i.test(host) || /^[a-z[].*:\d+\//i.test(text)) return true;
  if (rest.startsWith("/")) return /.\.\p{L}/u.test(host) || isHost(host);
  return !mayBeFileName(host) && (!host.includes("_") || /^www\./i.test(host)) && isHost(host);
}
