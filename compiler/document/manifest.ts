import type { Span } from "../diagnostics/diagnostic.js";
import type { ManifestDocument } from "./schema.js";

/** The keys and indexes that lead to a node of the document. */
export type Path = readonly (string | number)[];

/** A node's key, its value, or a range of offsets in its string value. */
export type NodePart = "key" | "value" | { readonly start: number; readonly end: number };

/** A v2 document of the right shape, with its includes merged in. Its cross-references are not checked yet. */
export interface Manifest {
  readonly document: ManifestDocument;
  /** Where the node was written, or the nearest one above it that was. Only diagnostics call it. */
  locate(path: Path, part?: NodePart): Span;
  /** The file, relative to the root manifest's folder, and line of a node. It is called for each rule and action. */
  sourceOf(path: Path): { readonly file: string; readonly line: number };
  /** Whether the node comes from an included file. */
  isIncluded(path: Path): boolean;
  /** What was reported as broken and left out, such as `["actions", "refund"]`. References to it are no new error. */
  readonly dropped: readonly Path[];
  /** The keys of a mapping in the order written, which an object does not keep for keys that look like numbers. */
  keysOf(path: Path): readonly string[];
}
