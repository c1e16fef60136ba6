import type { EmailRecord } from "./records.js";
import { parseHost } from "./url.js";

/** A display name that no parser can take for more addresses: quoted, or free of the marks that part them. */
const NAMED = /^("[^"\\<>]*" *|[^"\\<>,;:()]*)<([^<>]*)>$/;
/** Leaves out quoting, and `%` and `!`, with which some relays send mail on to another domain. */
const ADDRESS = /^([\p{L}\p{M}\p{N}#$&'*+/=?^_`{|}~.-]+)@([\p{L}\p{M}\p{N}_.-]+)$/u;

export function parseEmail(text: string): EmailRecord | null {
  if (/[\p{Cc}\u2028\u2029]/u.test(text)) return null;
  const trimmed = text.trim();
  const [, name = "", address = trimmed] = NAMED.exec(trimmed) ?? [];
  if (name.includes("@") && name.replaceAll('"', "").trim() !== address) return null;
  const [, local, host] = ADDRESS.exec(address) ?? [];
  // An encoded word may decode to another address, and a look-alike such as the Kelvin sign lower-cases to ASCII.
  if (!local || !host || local.includes("=?") || local !== local.normalize("NFKC")) return null;
  const domain = parseHost(host);
  if (domain === null || domain.startsWith(".") || domain.includes("..")) return null;
  return { text: `${local.toLowerCase()}@${domain}`, domain };
}
