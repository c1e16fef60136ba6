import type { EmailRecord } from "./records.js";
import { parseHost } from "./url.js";

/** A display name that no parser can take for more addresses: quoted, or free of the marks that part them. */
const NAMED = /^("[^"\\<>]*" *|[^"\\<>,;:()]*)<([^<>]*)>$/;
/** Leaves out quoting, and `%` and `!`, with which some relays send mail on to another domain. */
const ADDRESS = /^[\p{L}\p{M}\p{N}#$&'*+/=?^_`{|}~.-]+@[\p{L}\p{M}\p{N}_.-]+$/u;
/** Most addresses are written as `bareAddress` would give them. */
const BARE = /^[a-z\d+_.-]+@[a-z\d.-]+$/;

/** Null if the name passes for another address. */
function withoutName(text: string): string | null {
  if (!text.endsWith(">")) return text;
  const [, name = "", address = text] = NAMED.exec(text) ?? [];
  return name.includes("@") && name.replaceAll('"', "").trim() !== address ? null : address;
}

/** With no name, and its local part in lower case. */
function bareAddress(text: string): string | null {
  const address = withoutName(text.trim());
  if (address === null || !ADDRESS.test(address) || /[\p{Cc}\u2028\u2029]/u.test(text)) return null;
  const [local = "", host] = address.split("@");
  // An encoded word may decode to another address, and a look-alike such as the Kelvin sign lower-cases to ASCII.
  if (local.includes("=?") || (/[^ -~]/.test(local) && local !== local.normalize("NFKC"))) return null;
  return `${local.toLowerCase()}@${host}`;
}

/** The addresses of a list mostly share their domain, so the last is kept. */
let last: { readonly host: string; readonly domain: string | null } | undefined;

function parseDomain(host: string): string | null {
  if (last?.host !== host) {
    const domain = parseHost(host);
    last = { host, domain: domain?.startsWith(".") || domain?.includes("..") ? null : domain };
  }
  return last.domain;
}

export function parseEmail(text: string): EmailRecord | null {
  const address = BARE.test(text) ? text : bareAddress(text);
  if (address === null) return null;
  const at = address.indexOf("@");
  const host = address.slice(at + 1);
  const domain = parseDomain(host);
  if (domain === null) return null;
  return { text: domain === host ? address : `${address.slice(0, at)}@${domain}`, domain };
}
