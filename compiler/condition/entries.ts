import { comparedWith } from "./literals.js";
import { type CheckScope, fail } from "./scope.js";
import { mayAskAbout } from "./session.js";
import type { Name, Syntax } from "./syntax.js";
import { INVALID, type TypedTerm } from "./term.js";
import { areComparable, describeType, type ValueType } from "./types.js";

// Counters and records are read alike: as `section.name`, or as `section.name[key]`.

export interface EntryRead {
  readonly name: Name;
  readonly key: Syntax | null;
}

/** The name in `section.name`, unless a variable or a `let` is called as the section is. */
export function entryName(section: string, node: Syntax, { names, environment }: CheckScope): Name | undefined {
  if (node.kind !== "member" && node.kind !== "index") return undefined;
  if (node.target.kind !== "name" || node.target.name !== section) return undefined;
  if (names.has(section) || environment.lets.has(section)) return undefined;
  if (node.kind === "member") return node.member;
  return node.index.kind === "literal" ? { ...node.index, name: String(node.index.value) } : undefined;
}

export function asEntryRead(section: string, node: Syntax, scope: CheckScope): EntryRead | undefined {
  const plain = entryName(section, node, scope);
  if (plain) return { name: plain, key: null };
  const keyed = node.kind === "index" && entryName(section, node.target, scope);
  return keyed ? { name: keyed, key: node.index } : undefined;
}

/** `wanted` is unknown for an entry that no action gives, which has no type of key. */
export function checkKey(key: Syntax, wanted: ValueType, scope: CheckScope): TypedTerm {
  const term = scope.check(key, scope);
  if (term.type.kind === "unknown" || wanted.kind === "unknown") return term;
  if (!areComparable(term.type, wanted))
    return fail(scope, key, `expected ${describeType(wanted)}, found ${describeType(term.type)}`);
  return mayAskAbout(term, key, scope) ? comparedWith(wanted, term, key, scope) : INVALID;
}
