import { isDict } from "../../ir/data.js";
import type { Span } from "../diagnostics/diagnostic.js";

export type Key = string | number;
export type Quoting = "none" | "single" | "double";

type MemberOf<Value> = Value extends readonly (infer Item)[] ? Item : Value[keyof Value];

const NO_CHILDREN: ReadonlyMap<Key, Tree> = new Map();

/** Plain data that knows where each of its parts was written. Dialects and includes make new trees out of old parts. */
export class Tree<Value = unknown> {
  constructor(
    readonly value: Value,
    readonly span: Span,
    /** Where its key was written, or `span` if it has none. */
    readonly keySpan: Span = span,
    /** In the order written. */
    readonly children: ReadonlyMap<Key, Tree> = NO_CHILDREN,
    /** Of a string that `span` spells out. Null for one that was made up. */
    readonly quoting: Quoting | null = null,
    /** The keys of children that were broken and left out. */
    readonly dropped: readonly Key[] = [],
  ) {}

  get<Name extends keyof Value & Key>(name: Name): Tree<NonNullable<Value[Name]>> | undefined {
    return this.children.get(name) as Tree<NonNullable<Value[Name]>> | undefined;
  }

  /** The child under a key that the schema requires. */
  at<Name extends keyof Value & Key>(name: Name): Tree<Value[Name]> {
    return this.children.get(name) as Tree<Value[Name]>;
  }

  items(): Tree<MemberOf<Value>>[] {
    return [...this.children.values()] as Tree<MemberOf<Value>>[];
  }

  entries(): [string, Tree<MemberOf<Value>>][] {
    return [...this.children] as [string, Tree<MemberOf<Value>>][];
  }

  /** The node at the end of the path, or the last one on the way that exists. */
  nearest(path: readonly Key[]): Tree {
    let node: Tree = this;
    for (const key of path) {
      const child = node.children.get(key);
      if (child === undefined) break;
      node = child;
    }
    return node;
  }

  underKey(keySpan: Span): Tree<Value> {
    return new Tree(this.value, this.span, keySpan, this.children, this.quoting, this.dropped);
  }
}

export type TreePosition = Pick<Tree, "span" | "keySpan">;

/** Its value has no prototype, so that `constructor` and `__proto__` are keys like any other. */
export function mappingAt(place: TreePosition, children: ReadonlyMap<Key, Tree>, dropped?: readonly Key[]): Tree {
  const value: Record<Key, unknown> = Object.create(null);
  for (const [key, child] of children) value[key] = child.value;
  return new Tree(value, place.span, place.keySpan, children, null, dropped);
}

export function listAt(place: TreePosition, items: readonly Tree[], dropped?: readonly Key[]): Tree {
  const value = items.map((item) => item.value);
  return new Tree(value, place.span, place.keySpan, new Map(items.entries()), null, dropped);
}

/**
 * A tree from a draft: plain data and `Map`s, in which any part may be a tree already. What is new is placed at
 * `origin`. Members that are undefined are left out.
 */
export function derive(origin: TreePosition, draft: unknown): Tree {
  if (draft instanceof Tree) return draft;
  const part = (member: unknown): Tree => derive(origin, member);
  if (Array.isArray(draft)) return listAt(origin, draft.map(part));
  if (!isDict(draft)) return new Tree(draft, origin.span, origin.keySpan);
  const members: [Key, unknown][] = draft instanceof Map ? [...draft] : Object.entries(draft);
  const given = members.filter(([, member]) => member !== undefined);
  return mappingAt(origin, new Map(given.map(([key, member]) => [key, part(member)])));
}

/** The mapping with some members replaced, added or, where undefined, removed. */
export function amend<Value>(mapping: Tree<Value>, changes: Readonly<Record<string, unknown>>): Tree<Value> {
  const { children } = derive(mapping, new Map<Key, unknown>([...mapping.children, ...Object.entries(changes)]));
  return mappingAt(mapping, children, mapping.dropped) as Tree<Value>;
}
