import { member } from "../../ir/data.js";
import { parseUrl } from "../../parsed/url.js";
import { type Fingerprint, fingerprint } from "./storage/fingerprint.js";
import type { Memory } from "./storage/memory.js";
import { linksIn } from "./text/links.js";
import { tokensOf } from "./text/tokens.js";
import { addFields, fieldPrint, hasField } from "./vouching-fields.js";

// The folders and sites that the user named, and what lies inside them.

// No manifest can name these kinds, as they start with a line break.
const FOLDER = "\nfolder";
const SITE = "\nsite";
const PART = "\npart";

const MOST_SEGMENTS = 16;
/** A hidden file is often a program's settings, and the rest may be expanded or decoded into another place. */
const PLAIN_SEGMENT = /^(?![.~\s-])[^\\%$`:*?<>|;&\p{C}]+$/u;

function segmentsOf(path: string): string[] {
  return path.replace(/(?<=.)\/$/, "").split("/", MOST_SEGMENTS + 1);
}

function prefixesOf(segments: readonly string[]): string[] {
  return segments.map((_, index) => segments.slice(0, index + 1).join("/"));
}

/** The host and the segments of the path. */
function siteSegments(link: string): string[] {
  const url = parseUrl(link);
  if (url === null || !/^https?$/.test(url.scheme)) return [];
  return segmentsOf(new URL(url.text).host.replace(/^www\./, "") + url.path);
}

export function folderPrint(memory: Memory, path: string): Fingerprint {
  return fieldPrint(memory, FOLDER, segmentsOf(path).join("/"));
}

/** A path names a folder: itself, or that of its file. The root and the home folder are too much to open so. */
function folderNamedBy(token: string): string[] {
  const segments = segmentsOf(token);
  const folder = (/.\.\w+$/.test(token) ? segments.slice(0, -1) : segments).join("/");
  return /[\p{L}\p{N}]/u.test(folder) ? [folder] : [];
}

/** A link names the place one step above it, so that `code.test/ann/app` opens only Ann's part of a shared host. */
function siteNamedBy(link: string): string[] {
  const segments = siteSegments(link);
  return prefixesOf(segments).slice(Math.max(segments.length - 2, 0), Math.max(segments.length - 1, 1));
}

/** Each run of whole segments: `ann`, `app` and `ann/app` in `code.test/ann/app.git`. */
function partsNamedBy(token: string): string[] {
  const segments = segmentsOf(token.replace(/^[a-z]+:\/\/[^/]*\/|(?:\.git)?(?:[?#].*)?$/gi, ""));
  const runs = segments.flatMap((_, start) => prefixesOf(segments.slice(start)));
  return runs.filter((run) => /[\p{L}\p{N}]/u.test(run));
}

export function notePlaces(memory: Memory, words: string): void {
  const paths = words.includes("/") ? tokensOf(words).filter((token) => token.includes("/")) : [];
  const sites = linksIn(words).flatMap(siteNamedBy);
  addFields(memory, [
    ...paths.flatMap(folderNamedBy).map((folder) => folderPrint(memory, folder)),
    ...paths.flatMap(partsNamedBy).map((part) => fieldPrint(memory, PART, part)),
    ...sites.map((site) => fieldPrint(memory, SITE, site)),
  ]);
}

/** Whether the path is, or lies below, a folder that the user named or the session made. */
export function isInsideFolder(memory: Memory, path: string): boolean {
  const segments = segmentsOf(path);
  if (segments.length > MOST_SEGMENTS) return false;
  const lastOdd = segments.findLastIndex((segment) => !PLAIN_SEGMENT.test(segment));
  return prefixesOf(segments).some(
    (folder, index) => index >= lastOdd && hasField(memory, folderPrint(memory, folder)),
  );
}

export function isNamedPart(memory: Memory, text: string): boolean {
  return hasField(memory, fieldPrint(memory, PART, text));
}

/** Whether the name is `OWNER/NAME`, with the user as its owner. */
export function isOwned(name: string, context: unknown): boolean {
  const [owner, own = "", ...more] = name.split("/");
  return owner === member(member(context, "user"), "username") && more.length === 0 && PLAIN_SEGMENT.test(own);
}

export function hostPrint({ seed }: Memory, link: string): Fingerprint | undefined {
  const [host] = siteSegments(link);
  return host === undefined ? undefined : fingerprint(seed, host);
}

/** The links of a page that stay on its host, and within a site that the user named. */
export function siteLinks(memory: Memory, texts: readonly string[], host: Fingerprint | undefined): string[] {
  const isNamed = (link: string): boolean =>
    prefixesOf(siteSegments(link)).some((site) => hasField(memory, fieldPrint(memory, SITE, site)));
  if (host === undefined) return [];
  return texts.flatMap(linksIn).filter((link) => hostPrint(memory, link) === host && isNamed(link));
}
