import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { getMimeType } from "hono/utils/mime";
import { packageFolder } from "../compiler/package-folder.js";

const ASSET = /^\/assets\/\w[\w.-]*$/;
const HEADERS = {
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
};

/** The nonce is for the styles that the editor makes. No script has one. */
function contentSecurityPolicy(nonce: string): string {
  return [
    "default-src 'none'",
    ...["script", "font", "img", "connect"].map((kind) => `${kind}-src 'self'`),
    `style-src 'self' 'nonce-${nonce}'`,
    ...["base-uri", "form-action", "frame-ancestors"].map((name) => `${name} 'none'`),
    "require-trusted-types-for 'script'",
  ].join("; ");
}

const built = (path: string): string => join(packageFolder(), "dist", "console", path);

async function asset(path: string): Promise<Response | undefined> {
  const content = ASSET.test(path) && (await readFile(built(path)).catch(() => undefined));
  if (!content) return undefined;
  const type = getMimeType(path) ?? "application/octet-stream";
  // Its name has the hash of its content.
  return new Response(content, { headers: { ...HEADERS, "content-type": type, "cache-control": "max-age=604800" } });
}

/** The console's files, for no token. Every address outside the API gets the one page, which shows the view of that address. */
export async function consolePage(path: string): Promise<Response | undefined> {
  if (path.startsWith("/v1/")) return undefined;
  if (path.startsWith("/assets/")) return asset(path);
  const nonce = randomBytes(16).toString("base64");
  return new Response((await readFile(built("index.html"), "utf8")).replace("%NONCE%", nonce), {
    headers: {
      ...HEADERS,
      "content-type": "text/html; charset=utf-8",
      "cache-control": "no-store",
      "content-security-policy": contentSecurityPolicy(nonce),
    },
  });
}
