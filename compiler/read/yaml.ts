import {
  type AliasEvent,
  COLLECTION_STYLE,
  EVENT_ID,
  type Event,
  type MappingEvent,
  type ScalarEvent,
  type SequenceEvent,
} from "js-yaml";
import type * as z from "zod";
import { isDict } from "../../ir/data.js";
import {
  errorAt,
  ignore,
  lineOf,
  type Report,
  type SourceFile,
  type Span,
  warningAt,
} from "../diagnostics/diagnostic.js";
import { ManifestError } from "../diagnostics/error.js";
import { didYouMean } from "../diagnostics/suggest.js";
import { conform } from "../document/conform.js";
import { type Key, listAt, mappingAt, Tree, type TreePosition } from "../document/tree.js";
import { NESTING_MESSAGE, yamlEvents } from "./events.js";
import { inMebibytes, MAX_EXPANDED_SIZE, MAX_NESTING, NODE_SIZE } from "./limits.js";
import { scalarSpan, scalarTree } from "./scalar.js";

type NodeEvent = ScalarEvent | SequenceEvent | MappingEvent;

interface Anchor {
  readonly tree: Tree;
  readonly size: number;
  readonly height: number;
}

const STANDARD_TAGS = new Set(["str", "int", "float", "bool", "null", "seq", "map", "merge"].map((tag) => `!!${tag}`));

/** Builds the tree of a file from the parser's events. An alias shares its anchor's tree, so nothing is expanded. */
class TreeBuilder {
  private readonly events: readonly Event[];
  private readonly anchors = new Map<string, Anchor>();
  /** The first event only opens the document. */
  private next = 1;
  private size = 0;
  private deepest = 0;
  /** The offset up to which the text is read. */
  private reached = 0;

  constructor(
    private readonly file: SourceFile,
    private readonly report: Report,
  ) {
    this.events = yamlEvents(file);
  }

  document(): Tree {
    if (this.events.length === 0) return new Tree(null, this.span(0, 0));
    const root = this.node(0, null);
    if (this.next + 1 < this.events.length) {
      const start = this.reached + Math.max(this.file.text.slice(this.reached).search(/^(?:---|\.\.\.)/m), 0);
      const hint = "a manifest is one document: move the rest to a file of its own, and include that";
      this.report(errorAt(this.span(start, start + 3), "a second YAML document starts here", hint));
    }
    const broken = this.file.text.indexOf("\uFFFD");
    if (broken >= 0) {
      const message = "this character stands for bytes that are not UTF-8, and will not match what was meant";
      this.report(warningAt(this.span(broken, broken + 1), message, "save the file as UTF-8"));
    }
    return root;
  }

  private span(start: number, end: number): Span {
    return { file: this.file, start, end };
  }

  private refuse(span: Span, message: string, hint?: string): never {
    throw new ManifestError([errorAt(span, message, hint)]);
  }

  private grow(size: number, depth: number, span: Span): void {
    this.size += size;
    this.deepest = Math.max(this.deepest, depth);
    if (depth > MAX_NESTING) this.refuse(span, NESTING_MESSAGE);
    if (this.size <= MAX_EXPANDED_SIZE) return;
    this.refuse(span, `with its aliases expanded, the manifest passes the limit of ${inMebibytes(MAX_EXPANDED_SIZE)}`);
  }

  private node(depth: number, keySpan: Span | null, asText = false): Tree {
    const event = this.events[this.next++] as NodeEvent | AliasEvent;
    if (event.type === EVENT_ID.ALIAS) return this.alias(event, depth, keySpan);
    if (event.anchorStart < 0) return this.content(event, depth, keySpan, asText);
    const { size, deepest } = this;
    this.deepest = depth;
    const tree = this.content(event, depth, keySpan, asText);
    const name = this.file.text.slice(event.anchorStart, event.anchorEnd);
    this.anchors.set(name, { tree, size: this.size - size, height: this.deepest - depth });
    this.deepest = Math.max(this.deepest, deepest);
    return tree;
  }

  private alias({ anchorStart, anchorEnd }: AliasEvent, depth: number, keySpan: Span | null): Tree {
    const name = this.file.text.slice(anchorStart, anchorEnd);
    const span = this.span(anchorStart - 1, anchorEnd);
    const anchor = this.anchors.get(name);
    if (anchor === undefined) {
      const hint = didYouMean(name, this.anchors.keys()) ?? "quote a value that starts with *";
      this.refuse(span, `no anchor "${name}" is defined and complete before this alias`, hint);
    }
    this.reached = anchorEnd;
    this.grow(anchor.size, depth + anchor.height, span);
    return anchor.tree.underKey(keySpan ?? span);
  }

  private tagOf({ tagStart, tagEnd }: NodeEvent): string | null {
    if (tagStart < 0) return null;
    const tag = this.file.text.slice(tagStart, tagEnd);
    if (STANDARD_TAGS.has(tag)) return tag;
    const hint = 'put a condition that starts with "!" in quotes';
    return this.refuse(this.span(tagStart, tagEnd), `YAML reads "${tag}" as a tag, and a manifest has none`, hint);
  }

  private content(event: NodeEvent, depth: number, keySpan: Span | null, asText: boolean): Tree {
    const tag = this.tagOf(event);
    if (event.type === EVENT_ID.SCALAR) {
      const isEmpty = event.valueStart < 0;
      const span = isEmpty ? (keySpan ?? this.span(this.reached, this.reached)) : scalarSpan(this.file, event);
      this.reached = Math.max(this.reached, span.end);
      this.grow(NODE_SIZE + span.end - span.start, depth, span);
      return scalarTree(event, span, keySpan ?? span, asText || tag === "!!str");
    }
    this.reached = event.start;
    this.grow(NODE_SIZE, depth + 1, this.span(event.start, event.start + 1));
    if (event.type === EVENT_ID.MAPPING) {
      const children = this.members(depth + 1);
      return mappingAt(this.close(event, keySpan), children);
    }
    const items: Tree[] = [];
    while (!this.atEnd()) items.push(this.node(depth + 1, null));
    return listAt(this.close(event, keySpan), items);
  }

  private atEnd(): boolean {
    return this.events[this.next]?.type === EVENT_ID.POP;
  }

  private close(event: SequenceEvent | MappingEvent, keySpan: Span | null): TreePosition {
    this.next++;
    const isFlow = event.style === COLLECTION_STYLE.FLOW;
    if (isFlow) {
      const closer = /[[{]? *[\]}]/y;
      closer.lastIndex = this.reached;
      if (closer.test(this.file.text)) this.reached = closer.lastIndex;
    }
    // The first line of a block is its first member's, so a message about the whole of it points at its key.
    const span = isFlow || keySpan === null ? this.span(event.start, this.reached) : keySpan;
    return { span, keySpan: keySpan ?? span };
  }

  private members(depth: number): Map<Key, Tree> {
    const children = new Map<Key, Tree>();
    const written = new Map<string, Span>();
    while (!this.atEnd()) {
      const key = this.node(depth, null, true);
      const value = this.node(depth, key.keySpan);
      if (typeof key.value !== "string") {
        this.report(errorAt(key.keySpan, "a key must be text", "put it in quotes"));
        continue;
      }
      const first = written.get(key.value);
      if (first) {
        const hint = `it is first given on line ${lineOf(first)}`;
        this.report(errorAt(key.keySpan, `duplicate key ${JSON.stringify(key.value)}`, hint));
        continue;
      }
      written.set(key.value, key.keySpan);
      if (key.value === "<<" && key.quoting === "none") this.merge(value, children);
      else children.set(key.value, value);
    }
    return children;
  }

  /** A mapping's own keys win, wherever they stand, and then the earlier source. */
  private merge(sources: Tree, children: Map<Key, Tree>): void {
    for (const source of Array.isArray(sources.value) ? sources.children.values() : [sources]) {
      if (!isDict(source.value)) this.report(errorAt(source.keySpan, '"<<" takes a mapping or a list of mappings'));
      else for (const [key, child] of source.children) if (!children.has(key)) children.set(key, child);
    }
  }
}

/** Null when the text is not YAML, or is past a limit. */
export function parseYaml(file: SourceFile, report: Report = ignore): Tree | null {
  try {
    return new TreeBuilder(file, report).document();
  } catch (error) {
    if (!(error instanceof ManifestError)) throw error;
    error.diagnostics.forEach(report);
    return null;
  }
}

/** A file that is no manifest, with what does not fit the schema reported and left out. */
export function parseYamlAs<Root extends z.ZodObject>(
  file: SourceFile,
  schema: Root,
  report: Report,
): Tree<z.infer<Root>> | null {
  const written = parseYaml(file, report);
  return written && conform(written, schema, report);
}
