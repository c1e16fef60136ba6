import { type Expression, type ExpressionOf, typeOf } from "../../ir/expression.js";
import { getOrInsert } from "../../ir/maps.js";
import type { Guard } from "../../ir/policy.js";
import { DERIVED_FIELD, type DerivedInRego } from "./native.js";

/** How much of a value a program reads. Its kind is always read, and whether a string or list is empty. */
export interface ReadExtent {
  /** The characters of a string. */
  text: boolean;
  readonly members: Map<string, ReadExtent>;
  /** The names and kinds of the members that `members` does not list. */
  others: boolean;
  items: ReadExtent | undefined;
  /** Of every member, with its name. */
  values: ReadExtent | undefined;
}

/** What some guards read of the request, and of the derived facts as one dict. */
export interface Readings {
  /** Without its `args`, so that most tools can share it. */
  readonly request: ReadExtent;
  readonly args: ReadExtent;
  readonly facts: ReadExtent;
}

function reading(parts: Partial<ReadExtent> = {}): ReadExtent {
  return { text: false, members: new Map(), others: false, items: undefined, values: undefined, ...parts };
}

function dict(members: Readonly<Record<string, ReadExtent>>, others = false): ReadExtent {
  return reading({ members: new Map(Object.entries(members)), others });
}

export const KIND: ReadExtent = reading();
const TEXT = reading({ text: true });
const KINDS = reading({ items: KIND });
const TEXTS = reading({ items: TEXT });
const KEYS = reading({ others: true });
const EDGES = reading({ items: dict({ from: TEXT, to: TEXT }) });
const GATE = dict({ tool: TEXT, taint: KINDS, data: KINDS, sessionFacts: dict({ granted: KINDS }, true) }, true);

function merge(into: ReadExtent, from: ReadExtent): void {
  into.text ||= from.text;
  into.others ||= from.others;
  for (const part of ["items", "values"] as const) {
    if (!from[part]) continue;
    into[part] ??= reading();
    merge(into[part], from[part]);
  }
  for (const [name, member] of from.members) mergeMember(into, name, member);
  if (into.values) for (const member of into.members.values()) merge(member, into.values);
}

function mergeMember(into: ReadExtent, name: string, from: ReadExtent): void {
  const member = getOrInsert(into.members, name, reading);
  merge(member, from);
}

/** Those that `readingsOf` follows itself, and those whose operands are all scalars. */
type Followed = "request" | "variable" | "definition" | "all" | "exists" | "filter" | "map";
type OfScalars = "literal" | "not" | "and" | "or" | "equals" | "less" | "atMost";
type OfText = "startsWith" | "endsWith" | "contains" | "matches" | "glob" | "length" | "canonical";

/** What an operator reads of each operand, when `wanted` is read of its value. One that is not listed is a scalar. */
function operandReadings(node: Expression, wanted: ReadExtent): ReadExtent[] {
  switch (node.op) {
    case "field":
      return [dict({ [node.name]: wanted })];
    case "wellFormed":
      return [GATE];
    case "has":
    case "is":
      return [KIND];
    case "filled":
      return [KEYS];
    case "closed":
      return [dict(Object.fromEntries(node.keys.map((key) => [key, KIND])), true)];
    case "if":
      return [KIND, wanted, wanted];
    case "sameList":
      return [TEXTS, TEXTS];
    case "in":
      return [TEXT, TEXTS];
    case "list":
      return node.operands.map(() => wanted.items ?? KIND);
    case "concat":
      return [wanted, wanted];
    case "at":
      return [reading(typeOf(node.operands[1]) === "string" ? { values: wanted } : { items: wanted }), TEXT];
    case "keys":
      return [reading({ values: KIND })];
    case "indices":
    case "size":
      return [KINDS];
    case "reaches":
      return [EDGES, TEXT];
    default:
      node.op satisfies Followed | OfScalars | OfText | DerivedInRego;
      return [];
  }
}

/** Works from each guard down to the request, asking of every operand what its operator needs. */
export function readingsOf(guards: readonly Guard[], definitions: ReadonlyMap<string, Expression>): Readings {
  const [request, facts] = [reading(), reading()];
  const scalarsRead = new Set<string>();

  const read = (node: Expression, wanted: ReadExtent, variables: ReadonlyMap<string, ReadExtent>): void => {
    if (node.op === "request") merge(request, wanted);
    else if (node.op === "variable") merge(variables.get(node.name) as ReadExtent, wanted);
    else if (node.op === "definition") readDefinition(node, wanted);
    else if ("variable" in node) {
      const items = reading();
      if (node.op === "filter" && wanted.items) merge(items, wanted.items);
      read(node.operands[1], (node.op === "map" && wanted.items) || KIND, new Map(variables).set(node.variable, items));
      read(node.operands[0], reading({ items }), variables);
    } else {
      const readings = operandReadings(node, wanted);
      for (const [index, operand] of node.operands.entries()) read(operand, readings[index] ?? TEXT, variables);
    }
  };

  const readDefinition = ({ name, type }: ExpressionOf<"definition">, wanted: ReadExtent): void => {
    const value = definitions.get(name);
    if (!value) mergeMember(facts, name, wanted);
    else if (type === "data" || typeof type === "object") read(value, wanted, new Map());
    else if (!scalarsRead.has(name)) {
      scalarsRead.add(name);
      read(value, TEXT, new Map());
    }
  };

  for (const guard of guards) read(guard.when, KIND, new Map());
  const args = request.members.get("args") ?? KIND;
  request.members.set("args", KIND);
  return { request, args: withoutImplied(args), facts };
}

/** Drops the members that `others` covers, so that more tools have equal readings. */
function withoutImplied(whole: ReadExtent): ReadExtent {
  const isImplied = ([name, { text, members, others, items, values }]: [string, ReadExtent]): boolean =>
    whole.others &&
    /^\w+$/.test(name) &&
    name !== DERIVED_FIELD &&
    !text &&
    !others &&
    !items &&
    !values &&
    members.size === 0;
  return reading({ ...whole, members: new Map([...whole.members].filter((member) => !isImplied(member))) });
}

/** Gives a function that makes equal readings one object. With many tools, that keeps them in the processor's cache. */
export function readingSharer(): (reading: ReadExtent) => ReadExtent {
  const known = new Map<string, ReadExtent>();
  const numbers = new Map<ReadExtent | undefined, number>();
  const share = (original: ReadExtent): ReadExtent => {
    const members = [...original.members].map(([name, member]) => [name, share(member)] as const);
    const items = original.items && share(original.items);
    const values = original.values && share(original.values);
    const parts = members.map(([name, member]) => [name, numbers.get(member)]).sort();
    const key = JSON.stringify([original.text, original.others, numbers.get(items), numbers.get(values), parts]);
    const shared = known.get(key) ?? reading({ ...original, members: new Map(members), items, values });
    if (!known.has(key)) numbers.set(shared, known.set(key, shared).size);
    return shared;
  };
  return share;
}
