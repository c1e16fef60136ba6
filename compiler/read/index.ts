import { ignore, lineOf, type Report } from "../diagnostics/diagnostic.js";
import type { Manifest, Path } from "../document/manifest.js";
import type { Tree } from "../document/tree.js";
import { isSelfProtection, readFiles } from "./includes.js";
import { checkSealed, checkSkips, mergeDocuments } from "./merge.js";
import { spanWithin } from "./scalar.js";

/** A lost file could have held anything. The empty path stands above all others. */
const ANYTHING: readonly Path[] = [[], ["include"], ["actions"]];

function droppedPaths(node: Tree, path: Path): Path[] {
  const below = [...node.children].flatMap(([key, child]) => droppedPaths(child, [...path, key]));
  return [...node.dropped.map((key) => [...path, key]), ...below];
}

/**
 * Reads a manifest in any dialect, with its includes. What is broken is reported and left out, so that the rest can
 * still be checked. Null when too little is left for that.
 */
export function readManifest(
  text: string,
  file: string,
  report: Report = ignore,
  selfProtection = false,
): Manifest | null {
  let isFlawless = true;
  const reportFlaw: Report = (diagnostic) => {
    isFlawless = false;
    report(diagnostic);
  };
  const { files, complete } = readFiles({ name: file, text }, reportFlaw, selfProtection);
  const root = files.at(-1);
  if (root === undefined) return null;
  const labels = new Map(files.map((each) => [each.file, each.label]));
  const included = files.slice(0, -1).map((each) => each.tree);
  if (complete) checkSkips(root.tree, included, reportFlaw);
  const sealed = files.slice(0, -1).find(isSelfProtection);
  if (sealed) checkSealed(root.tree, sealed.tree, reportFlaw);
  const tree = mergeDocuments(root.tree, included, reportFlaw);
  return {
    document: tree.value,
    dropped: !complete ? ANYTHING : isFlawless ? [] : droppedPaths(tree, []),
    locate(path, part = "value") {
      const node = tree.nearest(path);
      if (part === "key") return node.keySpan;
      return part === "value" ? node.span : spanWithin(node, part.start, part.end);
    },
    sourceOf(path) {
      const { keySpan } = tree.nearest(path);
      return { file: labels.get(keySpan.file) as string, line: lineOf(keySpan) };
    },
    isIncluded: (path) => tree.nearest(path).keySpan.file !== root.file,
    keysOf: (path) => [...tree.nearest(path).children.keys()].map(String),
  };
}
