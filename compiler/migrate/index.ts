import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { orThrow } from "../diagnostics/error.js";
import { dialectOf, toDocument } from "../dialects/index.js";
import type { ManifestDocument } from "../document/schema.js";
import { amend, derive, type Tree } from "../document/tree.js";
import { schemaPointer } from "../json-schema.js";
import { includesOf, isPackName } from "../read/includes.js";
import { parseYaml } from "../read/yaml.js";
import { printTree } from "./print.js";

/** An included file must be found from the new folder too. */
function withIncludesMoved(tree: Tree<ManifestDocument>, file: string, target: string): Tree {
  const includes = includesOf(tree);
  const isRelative = ({ value }: Tree<string>): boolean => !isPackName(value) && !isAbsolute(value);
  if (relative(dirname(file), dirname(target)) === "" || !includes.some(isRelative)) return tree;
  const moved = includes.map((include) => {
    if (!isRelative(include)) return include;
    const path = relative(dirname(target), join(dirname(file), include.value)).replaceAll(sep, "/");
    return derive(include, path.startsWith("../") ? path : `./${path}`);
  });
  return amend(tree, { include: derive(tree.at("include"), moved) });
}

/** The manifest in `file` as v2 text to be saved at `target`. Throws a `ManifestError` if its shape is wrong. */
export function migrateManifest(text: string, file: string, target: string): string {
  const source = { name: file, text };
  const { written, document } = orThrow((report) => {
    const written = parseYaml(source, report);
    const document = written && toDocument(written, report);
    return document && { written, document };
  });
  const moved = withIncludesMoved(document, file, target);
  const isUnchanged = dialectOf(written) === "v2" && moved === document;
  const body = isUnchanged ? text.replace(/^\uFEFF?(?:# yaml-language-server:.*\r?\n)?/, "") : printTree(moved, source);
  return `${schemaPointer(target)}\n${body}`;
}
