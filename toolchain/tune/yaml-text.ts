import {
  type Document,
  isMap,
  isScalar,
  isSeq,
  type Node,
  parseDocument,
  type Scalar,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import type { Path } from "../../compiler/document/manifest.js";
import { isDict } from "../../ir/data.js";
import { valueAt } from "../../search/places.js";
import { inline } from "../inline-yaml.js";

type Collection = YAMLMap | YAMLSeq;
type Extent = readonly [start: number, end: number];
type Splice = readonly [extent: Extent, replacement: string];

function withValue(base: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const inner = withValue(valueAt(base, [key]), rest, value);
  if (Array.isArray(base)) return base.with(Number(key), inner);
  // Only a declaration has a short form to descend into.
  return { ...(typeof base === "string" ? { type: base } : isDict(base) ? base : {}), [key]: inner };
}

/** A YAML file's text. Each edit gives a new text, in which all that it does not touch is as it was. */
export class YamlText {
  readonly value: unknown;
  readonly #document: Document;
  readonly #lineBreak: string;
  /** A manifest that is JSON stays so. */
  readonly #inline: (value: unknown) => string;

  constructor(readonly text: string) {
    this.#document = parseDocument(text, { merge: true, stringKeys: true, uniqueKeys: false });
    this.value = this.#document.toJS({ maxAliasCount: -1 });
    this.#inline = /^\s*\{\s*"/.test(text) ? JSON.stringify : inline;
    this.#lineBreak = text.includes("\r\n") ? "\r\n" : "\n";
  }

  at(path: Path): unknown {
    return valueAt(this.value, path);
  }

  /** Makes whatever is missing on the way. An alias on the way is written out, so that its anchor stays as it is. */
  set(path: Path, value: unknown): string {
    return this.#splice(...this.#setting(path, value));
  }

  /** In one pass. Where two of them touch the same part of the text, the result is not to be trusted. */
  setAll(values: readonly (readonly [path: Path, value: unknown])[]): string {
    const splices = values.map(([path, value]) => this.#setting(path, value)).sort(([[a]], [[b]]) => a - b);
    let [text, copied] = ["", 0];
    for (const [[start, end], replacement] of splices) {
      text += this.text.slice(copied, start) + replacement;
      copied = end;
    }
    return text + this.text.slice(copied);
  }

  #setting(path: Path, value: unknown): Splice {
    let parent = this.#document.contents as Collection;
    let depth = 0;
    for (; depth < path.length - 1; depth++) {
      const child = parent.get(path[depth], true);
      if (!isMap(child) && !isSeq(child)) break;
      parent = child;
    }
    const key = path[depth] as string;
    const whole = withValue(this.at(path.slice(0, depth + 1)), path.slice(depth + 1), value);
    const child = parent.get(key, true) as Node | undefined;
    if (!child)
      return this.#add(
        parent,
        parent.flow ? [`${this.#inline(key)}: ${this.#inline(whole)}`] : blockOf(key, whole, depth),
      );
    const [start, end] = this.#extent(child);
    return [[start, end], (start === end && this.text[start - 1] !== " " ? " " : "") + this.#inline(whole)];
  }

  append(path: Path, item: unknown): string {
    const list = this.#document.getIn(path, true);
    if (isSeq(list)) return this.#splice(...this.#add(list, [(list.flow ? "" : "- ") + this.#inline(item)]));
    return this.set(path, [...((this.at(path) as unknown[] | undefined) ?? []), item]);
  }

  remove(path: Path, index: number): string {
    const list = this.#document.getIn(path, true);
    if (!isSeq(list) || list.items.length < 2) return this.set(path, (this.at(path) as unknown[]).toSpliced(index, 1));
    const extent = (at: number): Extent => this.#extent(list.items[at] as Node);
    const [start, end] = extent(index);
    if (!list.flow)
      return this.#splice([this.text.lastIndexOf("\n", start) + 1, this.#lineEnd(end) + this.#lineBreak.length], "");
    const comma = /^\s*,[ \t]*/.exec(this.text.slice(end));
    return this.#splice(comma ? [start, end + comma[0].length] : [extent(index - 1)[1], end], "");
  }

  /** Replaces a part of a string, keeping its quotes and line breaks where that can be done. */
  rewrite(path: Path, [start, end]: Extent, replacement: string): string {
    const old = this.at(path) as string;
    const wanted = old.slice(0, start) + replacement + old.slice(end);
    const node = this.#document.getIn(path, true);
    if (isScalar(node)) {
      const [from, to] = this.#extent(node);
      const part = spelled(node, old.slice(start, end));
      const before = this.text
        .slice(from, to)
        .split(part)
        .slice(0, old.slice(0, start).split(old.slice(start, end)).length);
      const offset = from + before.join(part).length;
      const text = this.#splice([offset, offset + part.length], spelled(node, replacement));
      const edited = parseDocument(text, { stringKeys: true, uniqueKeys: false });
      if (edited.errors.length === 0 && edited.getIn(path) === wanted) return text;
    }
    return this.set(path, wanted.trimEnd());
  }

  #splice([start, end]: Extent, replacement: string): string {
    return this.text.slice(0, start) + replacement + this.text.slice(end);
  }

  /** Without the comments and line breaks after it. */
  #extent(node: Node): Extent {
    const [start, end] = node.range as [number, number, number];
    const last = (isMap(node) || isSeq(node)) && !node.flow ? lastOf(node) : undefined;
    return [start, last ? this.#extent(last)[1] : start + this.text.slice(start, end).trimEnd().length];
  }

  #lineEnd(offset: number): number {
    const end = this.text.indexOf(this.#lineBreak, offset);
    return end < 0 ? this.text.length : end;
  }

  #add(parent: Collection, lines: readonly string[]): Splice {
    const [start, end] = this.#extent(parent);
    if (parent.flow) {
      const last = lastOf(parent);
      const offset = last ? this.#extent(last)[1] : start + 1;
      return [[offset, offset], (last ? ", " : "") + lines.join("")];
    }
    const indent = " ".repeat(
      this.text.slice(this.text.lastIndexOf("\n", start) + 1, start).replace("\uFEFF", "").length,
    );
    let offset = this.#lineEnd(end);
    // A comment that is indented further belongs to the last entry.
    const ownComment = new RegExp(`(?:\\r?\\n${indent} +#[^\\r\\n]*)*`, "y");
    ownComment.lastIndex = offset;
    offset += ownComment.exec(this.text)?.[0].length ?? 0;
    return [[offset, offset], lines.map((line) => this.#lineBreak + indent + line).join("")];
  }
}

function lastOf(collection: Collection): Node | undefined {
  if (isSeq(collection)) return collection.items.at(-1) as Node | undefined;
  const pair = collection.items.at(-1);
  return (pair?.value ?? pair?.key) as Node | undefined;
}

function spelled({ type }: Scalar, text: string): string {
  return type === "QUOTE_DOUBLE"
    ? JSON.stringify(text).slice(1, -1)
    : type === "QUOTE_SINGLE"
      ? text.replaceAll("'", "''")
      : text;
}

/** A new section has an entry on each line. */
function blockOf(key: string, value: unknown, depth: number): string[] {
  if (depth > 0 || typeof value !== "object") return [`${inline(key)}: ${inline(value)}`];
  const entries = Array.isArray(value)
    ? value.map((item) => `- ${inline(item)}`)
    : Object.entries(value as object).map(([name, inner]) => `${inline(name)}: ${inline(inner)}`);
  return [`${inline(key)}:`, ...entries.map((entry) => `  ${entry}`)];
}
