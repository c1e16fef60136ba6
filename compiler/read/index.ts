import { lineOf, type Report } from "../diagnostics/diagnostic.js";
import type { Manifest, Path } from "../document/manifest.js";
import type { Tree } from "../document/tree.js";
import { type ManifestFile, readFiles } from "./includes.js";
import { mergeDocuments } from "./merge.js";
import { spanWithin } from "./scalar.js";

function droppedPaths(node: Tree, path: Path): Path[] {
  const below = [...node.children].flatMap(([key, child]) => droppedPaths(child, [...path, key]));
  return [...node.dropped.map((key) => [...path, key]), ...below];
}

/**
 * Reads a manifest in any dialect, with its includes. What is broken is reported and left out, so that the rest can
 * still be checked. Null when too little is left for that.
 */
export function readManifest(text: string, file: string, report: Report): Manifest | null {
  // A slip in an anchor is met once for each alias.
  const reported = new Set<string>();
  const reportOnce: Report = (diagnostic) => {
    const identity = `${diagnostic.span.file.name}:${diagnostic.span.start}:${diagnostic.message}`;
    if (!reported.has(identity)) report(diagnostic);
    reported.add(identity);
  };
  const files = readFiles({ name: file, text }, reportOnce);
  if (files === null) return null;
  const labels = new Map(files.map((each) => [each.file, each.label]));
  const root = files.at(-1) as ManifestFile;
  const included = files.slice(0, -1).map((each) => each.tree);
  const tree = mergeDocuments(root.tree, included, reportOnce);
  return {
    document: tree.value,
    dropped: reported.size > 0 ? droppedPaths(tree, []) : [],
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
    keysOf(path) {
      const node = path.reduce<Tree | undefined>((parent, key) => parent?.children.get(key), tree);
      return [...(node?.children.keys() ?? [])].map(String);
    },
  };
}
