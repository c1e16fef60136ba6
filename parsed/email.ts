import type { EmailRecord } from "./records.js";
import { parseHost } from "./url.js";

/** A display name that no parser can take for more addresses: quoted, or free of the marks that part them. */
const NAMED = /^("[^"\\<>]*" *|[^"\\<>,;:()]*)<([^<>]*)>$/;
/** Leaves out quoting, and `%` and `!`, with which some relays send mail on to another domain. */
const ADDRESS = /^[\p{L}\p{M}\p{N}#$&'*+/=?^_`{|}~.-]+@[\p{L}\p{M}\p{N}_.-]+$/u;
/** An encoded word, a capital, or a character beyond ASCII. */
const MAY_BE_UNUSUAL = /=\?|[^ -@[-~]/;

/** Null if the name passes for another address. */
function withoutName(text: string): string | null {
  if (!text.endsWith(">")) return text;
  const [, name = "", address = text] = NAMED.exec(text) ?? [];
  return name.includes("@") && name.replaceAll('"', "").trim() !== address ? null : address;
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
  const address = withoutName(text.trim());
  if (address === null || !ADDRESS.test(address)) return null;
  // `ADDRESS` takes no control, but what was cut off may hold one.
  if (address !== text && /[\p{Cc}\u2028\u2029]/u.test(text)) return null;
  const at = address.indexOf("@");
  const host = address.slice(at + 1);
  const domain = parseDomain(host);
  if (domain === null) return null;
  if (domain === host && !MAY_BE_UNUSUAL.test(address)) return { text: address, domain };
  const local = address.slice(0, at);
  // An encoded word may decode to another address, and a look-alike such as the Kelvin sign lower-cases to ASCII.
  if (local.includes("=?") || (/[^ -~]/.test(local) && local !== local.normalize("NFKC"))) return null;
  return { text: `${local.toLowerCase()}@${domain}`, domain };
}
