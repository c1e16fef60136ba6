import { Document, isCollection, isScalar, type Node, Pair, Scalar, visit, YAMLMap, YAMLSeq } from "yaml";
import { lineOf, type SourceFile, type Span } from "../diagnostics/diagnostic.js";
import { lineText } from "../diagnostics/position.js";
import type { Tree } from "../document/tree.js";
import { type Comment, commentsOf } from "./comments.js";

const LINE_WIDTH = 120;
const FLOW_WIDTH = 70;
/** YAML takes these only as escapes, which the printer does not know. */
const NONCHARACTERS = /[\ufffe\uffff]/g;

/** A member of a mapping or list in the output, and where it came from. */
interface PrintedNode {
  readonly origin: Span;
  /** Its key, or the item itself. */
  readonly head: Node;
  readonly value: Node;
}

function scalarNode(value: unknown): Scalar {
  const node = new Scalar(value);
  if (value === "<<" || String(value).search(NONCHARACTERS) >= 0) node.type = Scalar.QUOTE_DOUBLE;
  return node;
}

/** Short lists of scalars and the declarations of params go on one line, as does what was written on one. */
function fitsOneLine({ value, span, children }: Tree): boolean {
  const isFlat = [...children.values()].every((child) => child.children.size === 0 || Array.isArray(child.value));
  const isCompact = Array.isArray(value) || children.has("type") || span.file.text[span.start] === "{";
  return isFlat && isCompact && JSON.stringify(value).length <= FLOW_WIDTH;
}

/** Adds the entries below the node to `entries`, outermost first. */
function toNode(tree: Tree, entries: PrintedNode[]): Node {
  if (typeof tree.value !== "object" || tree.value === null) {
    const node = scalarNode(tree.value);
    if (typeof tree.value === "string" && tree.value.length > LINE_WIDTH - 20) node.type = Scalar.BLOCK_FOLDED;
    return node;
  }
  const collection = Array.isArray(tree.value) ? new YAMLSeq() : new YAMLMap();
  collection.flow = fitsOneLine(tree);
  for (const [key, child] of tree.children) {
    const below: PrintedNode[] = [];
    const value = toNode(child, below);
    const head = collection instanceof YAMLSeq ? value : scalarNode(key);
    (collection.items as unknown[]).push(head === value ? value : new Pair(head, value));
    // What was made up for the file as a whole has no place that a comment could belong to.
    if (child.keySpan !== tree.keySpan) entries.push({ origin: child.keySpan, head, value });
    for (const entry of below) entries.push(entry);
  }
  return collection;
}

function joinLines(earlier: string | null | undefined, comment: Comment): string {
  return (earlier ? `${earlier}\n` : "") + (comment.text || " ");
}

function indentOf(file: SourceFile, line: number): number {
  return lineText(file, line).search(/\S/);
}

/**
 * A comment goes to the entry on its line, else above the next one, unless its indentation shows that it closes the
 * one before. Gives those that are left at the end.
 */
function attach(file: SourceFile, comments: readonly Comment[], entries: readonly PrintedNode[]): Comment[] {
  let next = 0;
  return comments.filter((comment) => {
    while (next < entries.length && lineOf((entries[next] as PrintedNode).origin) < comment.line) next++;
    const following = entries[next];
    const closes =
      !comment.trails && indentOf(file, comment.line) > (following ? indentOf(file, lineOf(following.origin)) : 0);
    const entry = (closes && entries[next - 1]) || following;
    if (entry === undefined) return true;
    const { head, value, origin } = entry;
    const isOneLine = isScalar(value) ? value.type !== Scalar.BLOCK_FOLDED : isCollection(value) && value.flow;
    if (comment.trails && lineOf(origin) === comment.line && isOneLine) value.comment = comment.text;
    else head.commentBefore = joinLines(head.commentBefore, comment);
    return false;
  });
}

function keepBlankLines(file: SourceFile, entries: readonly PrintedNode[]): void {
  for (const [index, { origin, head }] of entries.entries()) {
    let above = lineOf(origin) - 1;
    if (index > 0 && lineOf((entries[index - 1] as PrintedNode).origin) > above) continue;
    while (above > 0 && lineText(file, above).trimStart().startsWith("#")) above--;
    head.spaceBefore = above > 0 && lineText(file, above).trim() === "";
  }
}

/** The tree as YAML, with every comment of `file` near what it stood beside there. Aliases are written out. */
export function printTree(tree: Tree, file: SourceFile): string {
  const entries: PrintedNode[] = [];
  const document = new Document();
  document.contents = toNode(tree, entries);
  entries.sort((left, right) => left.origin.start - right.origin.start);
  const comments = commentsOf(file).filter(({ text }) => !text.startsWith(" yaml-language-server:"));
  const header = comments.filter(({ start }) => start < tree.span.start);
  document.commentBefore = header.reduce<string | null>(joinLines, null);
  document.comment = attach(file, comments.slice(header.length), entries).reduce<string | null>(joinLines, null);
  keepBlankLines(file, entries);
  for (const section of (document.contents as YAMLMap<Node>).items) section.key.spaceBefore = true;
  visit(document, {
    Collection(_, collection) {
      const members = collection.items.flatMap((item) => (item instanceof Pair ? [item.key, item.value] : [item]));
      if ((members as Node[]).some((node) => node.comment || node.commentBefore)) collection.flow = false;
      if (members[0]) (members[0] as Node).spaceBefore = false;
    },
  });
  return document
    .toString({ lineWidth: LINE_WIDTH, flowCollectionPadding: false })
    .replace(NONCHARACTERS, (character) => `\\u${character.charCodeAt(0).toString(16)}`);
}
