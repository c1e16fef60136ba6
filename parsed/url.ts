import type { UrlRecord } from "./records.js";

const SCHEME = /^[a-z][a-z0-9+.-]*:/i;
const HOST_AND_PORT = /^[^/?#:]+:\d+(?:[/?#]|$)/;
/** Before a number, one parser takes these for a scheme and another for a host with a port. */
const WELL_KNOWN_SCHEME = /^(?:https?|wss?|ftp|file|data|blob|javascript|vbscript|mailto|tel|sms):/i;
/** WHATWG finds a scheme in `user:secret@a.test` and `a.test:/b`, where a parser that expects none finds a host. */
const MAY_BE_AUTHORITY = /^(?:[^/?#]*@|[^:]*\.[^:]*:(?!\/\/)|localhost:)/i;
const NEEDS_AUTHORITY = /^(?:https?|wss?|ftp):/i;
/** Most hosts need no parser: lower-case ASCII that is neither punycode nor a number. */
const NORMAL_HOST = /^(?:(?!xn--)[a-z\d-]{1,63}\.){0,8}[a-z]{1,63}$/;

/** Lower-case punycode with no trailing dot, or null. */
export function parseHost(host: string): string | null {
  if (NORMAL_HOST.test(host)) return host;
  try {
    return new URL(`https://${host}`).hostname.replace(/(?<!\.)\.+$/, "") || null;
  } catch {
    return null;
  }
}

function withScheme(text: string): string | null {
  if (HOST_AND_PORT.test(text)) return WELL_KNOWN_SCHEME.test(text) ? null : `https://${text}`;
  if (SCHEME.test(text)) return MAY_BE_AUTHORITY.test(text) && !WELL_KNOWN_SCHEME.test(text) ? null : text;
  // What stands before this colon is no scheme, yet a laxer parser takes what follows it for the host.
  if (/^[^/?#]*:\//.test(text)) return null;
  return text.startsWith("//") ? `https:${text}` : `https://${text}`;
}

export function normalPath(path: string): string {
  return path.replace(/\/{2,}/g, "/").replace(/%[0-9a-f]{2}/gi, (escaped) => {
    const character = String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
    // Engines differ on whether they escape `^` and `|`.
    return /[\w.~^|-]/.test(character) ? character : escaped.toUpperCase();
  });
}

export function parseUrl(text: string): UrlRecord | null {
  const absolute = /[\\\p{Cc}]|^\s|\s$/u.test(text) ? null : withScheme(text);
  if (absolute === null) return null;
  const [, authority, writtenPath = ""] = /^[^:]*:\/\/([^/?#]*)([^?#]*)/.exec(absolute) ?? [];
  // WHATWG finds a host in `https:a.test` and `https:///a.test`, where other parsers find a path.
  if (authority ? authority.includes("@") : NEEDS_AUTHORITY.test(absolute)) return null;

  let url: URL;
  try {
    url = new URL(absolute);
  } catch {
    return null;
  }
  const scheme = url.protocol.slice(0, -1);
  const isNormal = NEEDS_AUTHORITY.test(absolute) && !url.hostname.endsWith(".");
  const host = isNormal || url.hostname === "" ? url.hostname : parseHost(url.hostname);
  // Chromium escapes a space or a star in a host, where other engines refuse it or leave it.
  if (host === null || /[%*]/.test(host)) return null;
  const path = normalPath(url.pathname);
  // Whether `..` removes an empty segment depends on whether the server folds slashes first.
  if (writtenPath.includes("//") && path !== normalPath(new URL(`x://x${normalPath(writtenPath)}`).pathname))
    return null;
  const origin = url.href.startsWith("//", scheme.length + 1) ? `//${host}${url.port && `:${url.port}`}` : "";
  return { text: `${scheme}:${origin}${path}${url.search}${url.hash}`, scheme, host, path };
}
