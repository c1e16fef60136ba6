import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, posix } from "node:path";
import { decodeUtf8 } from "../../ir/utf8.js";
import { type Diagnostic, errorAt, ignore, type Report, type SourceFile } from "../diagnostics/diagnostic.js";
import { didYouMean } from "../diagnostics/suggest.js";
import { toDocument, withInheritedVersion } from "../dialects/index.js";
import type { ManifestDocument } from "../document/schema.js";
import type { Tree } from "../document/tree.js";
import { packageFolder } from "../package-folder.js";
import { checkCharacters } from "./characters.js";
import { inMebibytes, MAX_MANIFEST_SIZE } from "./limits.js";
import { parseYaml } from "./yaml.js";

export interface ManifestFile {
  readonly file: SourceFile;
  /** Its path from the root manifest's folder, or `packs/NAME.yaml`: the same wherever the project lies. */
  readonly label: string;
  readonly tree: Tree<ManifestDocument>;
}

/** The pack that a host adds to any manifest. Nothing of it can be skipped or overridden. */
export const SELF_PROTECTION = { name: "self-protection", label: "packs/self-protection.yaml", context: "ahc" };

const packFolder = (): string => join(packageFolder(), "manifests", "packs");

export function isSelfProtection({ file }: Pick<ManifestFile, "file">): boolean {
  return identityOf(file.name) === identityOf(join(packFolder(), `${SELF_PROTECTION.name}.yaml`));
}

export function isPackName(include: string): boolean {
  return /^[\w-]+$/.test(include);
}

export function includesOf(tree: Tree<ManifestDocument>): Tree<string>[] {
  const include = tree.get("include");
  if (include === undefined) return [];
  return (typeof include.value === "string" ? [include] : [...include.children.values()]) as Tree<string>[];
}

type Include = Pick<Tree<string>, "value" | "span">;

function findPack({ value: name, span }: Include, report: Report): string | null {
  const folder = packFolder();
  const files = existsSync(folder) ? readdirSync(folder) : [];
  const packs = files.filter((file) => /^[\w-]+\.yaml$/.test(file)).map((file) => basename(file, ".yaml"));
  if (packs.includes(name)) return join(folder, `${name}.yaml`);
  const hint = didYouMean(name, packs) ?? `the packs are ${packs.join(", ")}; for a file, write ./${name}.yaml`;
  report(errorAt(span, `unknown pack "${name}"`, hint));
  return null;
}

/** Throws for a file that is too large or is no regular file, before any of it is read. */
function readIncluded(path: string): string {
  const status = statSync(path);
  if (!status.isFile()) throw new Error("it is not a file");
  if (status.size > MAX_MANIFEST_SIZE) throw new Error(`it is larger than ${inMebibytes(MAX_MANIFEST_SIZE)}`);
  return decodeUtf8(readFileSync(path), path);
}

function identityOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}

function readDocument(file: SourceFile, isRoot: boolean, report: Report): Tree<ManifestDocument> | null {
  const written = parseYaml(file, report);
  if (written && /\P{ASCII}/u.test(file.text)) checkCharacters(written, report);
  return written && toDocument(isRoot ? written : withInheritedVersion(written), report);
}

/** The packs' files that were read without a complaint. An editor compiles them again at every change. */
const packFiles = new Map<string, Tree<ManifestDocument>>();

function readIncludedDocument(file: SourceFile, report: Report): Tree<ManifestDocument> | null {
  const known = packFiles.get(file.name);
  if (known?.span.file.text === file.text) return known;
  const diagnostics: Diagnostic[] = [];
  const tree = readDocument(file, false, (diagnostic) => diagnostics.push(diagnostic));
  diagnostics.forEach(report);
  if (tree && diagnostics.length === 0 && file.name.startsWith(packFolder())) packFiles.set(file.name, tree);
  return tree;
}

/** The root and all that it includes, each once and after its own includes. One that is lost has been reported. */
export function readFiles(
  root: SourceFile,
  report: Report = ignore,
  selfProtection = false,
): { files: ManifestFile[]; complete: boolean } {
  const files: ManifestFile[] = [];
  const seen = new Set<string>();
  const open = new Map<string, string>();

  function visit(file: SourceFile, label: string, identity: string): boolean {
    seen.add(identity);
    const tree = file === root ? readDocument(file, true, report) : readIncludedDocument(file, report);
    if (tree === null) return false;
    const current = { file: tree.span.file, label, tree };
    open.set(identity, label);
    const added = selfProtection && file === root ? [{ value: SELF_PROTECTION.name, span: tree.span }] : [];
    const outcomes = [...includesOf(tree), ...added].map((include) => follow(include, current));
    open.delete(identity);
    files.push(current);
    return outcomes.every(Boolean);
  }

  function follow(include: Include, from: ManifestFile): boolean {
    const { value: name, span } = include;
    const isPack = isPackName(name);
    const path = isPack ? findPack(include, report) : isAbsolute(name) ? name : join(dirname(from.file.name), name);
    if (path === null) return false;
    const label = isPack ? `packs/${name}.yaml` : isAbsolute(name) ? name : posix.join(posix.dirname(from.label), name);
    const identity = identityOf(path);
    if (open.has(identity)) {
      report(errorAt(span, "these files include each other", [...open.values(), label].join(" includes ")));
    }
    if (seen.has(identity)) return true;
    let text: string;
    try {
      text = readIncluded(path);
    } catch (error) {
      report(errorAt(span, `cannot include ${JSON.stringify(name)}: ${(error as Error).message}`));
      return false;
    }
    return visit({ name: path, text }, label, identity);
  }

  return { complete: visit(root, basename(root.name), identityOf(root.name)), files };
}
