import type { EmailRecord } from "./records.js";
import { parseHost } from "./url.js";

/** A display name that no parser can take for more addresses: quoted, or free of the marks that part them. */
const NAMED = /^("[^"\\<>]*" *|[^"\\<>,;:()]*)<([^<>]*)>$/;
/** Leaves out quoting, and `%` and `!`, with which some relays send mail on to another domain. */
const ADDRESS = /^[\p{L}\p{M}\p{N}#$&'*+/=?^_`{|}~.-]+@[\p{L}\p{M}\p{N}_.-]+$/u;
/** An encoded word may decode to another address, and a look-alike such as the Kelvin sign lower-cases to ASCII. */
const MAY_MISLEAD = /=\?|[^ -~]/;

/** Null if the name passes for another address. */
function withoutName(text: string): string | null {
  if (!text.endsWith(">")) return text;
  const [, name = "", address = text] = NAMED.exec(text) ?? [];
  return name.includes("@") && name.replaceAll('"', "").trim() !== address ? null : address;
}

export function parseEmail(text: string): EmailRecord | null {
  const address = /[\p{Cc}\u2028\u2029]/u.test(text) ? null : withoutName(text.trim());
  if (address === null || !ADDRESS.test(address)) return null;
  const at = address.indexOf("@");
  const local = address.slice(0, at);
  if (MAY_MISLEAD.test(local) && (local.includes("=?") || local !== local.normalize("NFKC"))) return null;
  const domain = parseHost(address.slice(at + 1));
  if (domain === null || domain.startsWith(".") || domain.includes("..")) return null;
  return { text: `${local.toLowerCase()}@${domain}`, domain };
}
