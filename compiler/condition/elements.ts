import { at, keysIn, member } from "../../ir/data.js";
import type { Scalar } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import { didYouMean } from "../diagnostics/suggest.js";
import type { ConstantTable } from "../document/rules.js";
import { choice, perBranch } from "./choice.js";
import { normalised } from "./literals.js";
import { mayBeMissing, referenceOf } from "./missing.js";
import { type CheckScope, fail } from "./scope.js";
import type { Range, SyntaxOf } from "./syntax.js";
import { constant, constantIn, constantList, INVALID, operation, type TypedTerm, writtenOut } from "./term.js";
import { describeType, isScalar, isText, listOf, NUMBER, STRING, type ValueType } from "./types.js";

// What lists, maps and tables hold under a key. A table is written out as choices, so no backend knows of tables.

/** More rows than this are halved, so that the choices do not nest deep. */
const LONGEST_CHAIN = 8;
const INDEX: ValueType = { kind: "number", declaration: { name: "index", type: "int", required: true } };

type KeyedTerm = readonly [key: Scalar, value: TypedTerm];

export function hasElements({ kind }: ValueType): boolean {
  return kind === "list" || kind === "map" || kind === "table";
}

export function constantTerm(value: ConstantTable[string], name?: string): TypedTerm {
  if (typeof value !== "object") return constant(value);
  if (Array.isArray(value)) return constantList(value, name);
  return { node: { kind: "table", operands: [], rows: value as ConstantTable }, type: { kind: "table" } };
}

export function sizeOf(container: TypedTerm): TypedTerm {
  if (container.type.kind !== "list") return sizeOf(keysOf(container));
  if (container.node.kind === "choice") return perBranch(container, sizeOf);
  const items = constantIn(container);
  if (Array.isArray(items)) return constant(items.length);
  if (!container.parts || !container.isMixed) return operation("size", [container], NUMBER);
  return container.parts.map(sizeOf).reduce((left, right) => operation("add", [left, right], NUMBER));
}

/** The keys of a map or table, or the indices of a list. */
export function keysOf(container: TypedTerm): TypedTerm {
  if (container.type.kind === "map") return operation("keys", [container], listOf(keyTypeOf(container.type)));
  return perBranch(container, (branch) => {
    if (branch.node.kind === "table") return constantList(keysIn(branch.node.rows));
    const items = writtenOut(branch);
    return items ? constantList([...items.keys()]) : operation("indices", [branch], listOf(INDEX));
  });
}

/** A key is vouched for as its map is. */
function keyTypeOf({ declaration }: ValueType): ValueType {
  if (!declaration) return STRING;
  const { name, source, kind } = declaration;
  return {
    ...STRING,
    declaration: { name, type: "str", required: true, ...(source && { source }), ...(kind && { kind }) },
  };
}

/** Undefined unless the container is fixed. YAML has made text of a table's keys, so they are read as `key` is. */
function rowsOf(container: TypedTerm, key: TypedTerm, range: Range, scope: CheckScope): KeyedTerm[] | undefined {
  const { node } = container;
  const fixed = constantIn(key);
  // A loop that is written out asks for one row at a time, and must not read all the others each time.
  if (fixed !== undefined && !key.type.vocabulary && (node.kind === "table" || node.kind === "constant")) {
    const row = node.kind === "table" ? member(node.rows, String(fixed)) : at(node.value, fixed);
    return row === undefined ? [] : [[fixed as Scalar, constantTerm(row as ConstantTable[string])]];
  }
  if (node.kind !== "table") return writtenOut(container)?.map((item, index) => [index, item]);
  return Object.entries(node.rows).flatMap(([text, row]): KeyedTerm[] => {
    const read = { number: Number(text), bool: text === "true" }[key.type.kind as string];
    if (read === undefined)
      return [[constantIn(normalised(constant(text), key.type, range, scope)) as string, constantTerm(row)]];
    if (String(read) === text) return [[read, constantTerm(row)]];
    fail(scope, range, `the table has the key ${quote(text)}, which is not ${describeType(key.type)}`);
    return [];
  });
}

function isAmong(key: TypedTerm, rows: readonly KeyedTerm[]): TypedTerm {
  const keys = rows.map(([each]) => each);
  const fixed = constantIn(key);
  const possible = key.node.kind === "member" ? key.type.declaration?.enum : undefined;
  if (fixed !== undefined || keys.length === 0) return constant(keys.includes(fixed as Scalar));
  return possible?.every((each) => keys.includes(each)) ? constant(true) : operation("in", [key, constantList(keys)]);
}

/** The last row stands for any other key. */
function lookUp(key: TypedTerm, rows: readonly KeyedTerm[]): TypedTerm {
  const fixed = constantIn(key);
  if (fixed !== undefined) return rows.find(([each]) => each === fixed)?.[1] ?? INVALID;
  if (rows.length <= 1) return rows[0]?.[1] ?? INVALID;
  const cut = rows.length > LONGEST_CHAIN ? Math.floor(rows.length / 2) : 1;
  const first = rows.slice(0, cut);
  return choice(isAmong(key, first), lookUp(key, first), lookUp(key, rows.slice(cut)));
}

/** What the container holds under a key that it has. */
export function elementOf(container: TypedTerm, key: TypedTerm, range: Range, scope: CheckScope): TypedTerm {
  const element = perBranch(container, (branch) => {
    const rows = rowsOf(branch, key, range, scope);
    if (rows) return lookUp(key, rows);
    if (branch.isMixed && branch.parts) return elementOfParts(branch.parts, key, range, scope);
    const { item } = branch.type as Extract<ValueType, { item: unknown }>;
    return { ...operation("at", [branch, key], item), factors: branch.factors, filled: branch.filled };
  });
  const { origin, misses, ...value } = element;
  return { ...value, reference: elementReference(container, key, scope) };
}

function elementOfParts(parts: readonly TypedTerm[], index: TypedTerm, range: Range, scope: CheckScope): TypedTerm {
  const [first, ...others] = parts as [TypedTerm, ...TypedTerm[]];
  const own = elementOf(first, index, range, scope);
  if (others.length === 0) return own;
  const later = elementOfParts(others, operation("subtract", [index, sizeOf(first)], NUMBER), range, scope);
  return choice(operation("less", [index, sizeOf(first)]), own, later);
}

export function elementReference(container: TypedTerm, key: TypedTerm, scope: CheckScope): string {
  const fixed = constantIn(key);
  return `${referenceOf(container, scope)}[${fixed === undefined ? referenceOf(key, scope) : quote(fixed)}]`;
}

/** `key in container`, where a list has its indices for keys. Undefined, and reported, for a key of the wrong type. */
export function hasKey(container: TypedTerm, key: TypedTerm, range: Range, scope: CheckScope): TypedTerm | undefined {
  const { kind } = container.type;
  const fits = kind === "list" ? key.type.kind === "number" : kind === "map" ? isText(key.type) : isScalar(key.type);
  if (!fits) {
    const hint = kind === "list" ? "to search a list, write x in list, or list.exists(x, …)" : undefined;
    const wanted = kind === "list" ? "a number" : "a string";
    fail(scope, range, `expected ${wanted} as the key, found ${describeType(key.type)}`, hint);
    return undefined;
  }
  const test = perBranch(container, (branch) => {
    const rows = rowsOf(branch, key, range, scope);
    if (rows) return isAmong(key, rows);
    if (branch.type.kind !== "map") return isIndexOf(branch, key);
    // Only where the values have no type may a key hold null, which a read cannot tell from no key.
    return branch.type.item.kind === "any"
      ? operation("in", [key, keysOf(branch)])
      : operation("hasKey", [branch, key]);
  });
  return { ...test, presentIfTrue: [elementReference(container, key, scope)] };
}

function isIndexOf(list: TypedTerm, index: TypedTerm): TypedTerm {
  const isBelowSize = operation("less", [index, sizeOf(list)]);
  const fixed = constantIn(index);
  if (typeof fixed === "number") return Number.isInteger(fixed) && fixed >= 0 ? isBelowSize : constant(false);
  const isWhole = index.type.declaration?.type === "int" ? constant(true) : operation("isWhole", [index]);
  return operation("and", [isWhole, operation("atMost", [constant(0), index]), isBelowSize]);
}

/** `container[key]`, or `container.key`. With `isProbe` it stands in `has(…)`, where a key may be one that no row has. */
export function checkElement(
  node: SyntaxOf<"member" | "index">,
  container: TypedTerm,
  isProbe: boolean,
  scope: CheckScope,
): TypedTerm {
  const range = node.kind === "member" ? node.member : node.index;
  if (node.kind === "member" && container.type.kind === "list") {
    const hint = /^(?:length|size|count)$/.test(node.member.name)
      ? "write size(list)"
      : `write list.map(x, x.${node.member.name})`;
    return fail(scope, range, `a list has no ${quote(node.member.name)}`, hint);
  }
  const key = node.kind === "member" ? constant(node.member.name) : scope.check(node.index, scope);
  const isPresent = key.type.kind !== "unknown" && hasKey(container, key, range, scope);
  if (!isPresent) return INVALID;
  const value = elementOf(container, key, range, scope);
  const what = scope.text.slice(node.start, node.end);
  if (value.type.kind === "any" && container.type.kind === "table")
    return fail(scope, node, `the rows that ${what} may give are not of one type`);

  const isWritten = node.kind === "member" || node.index.kind === "literal" || node.index.kind === "unary";
  const isNever = constantIn(isPresent) === false || value.type.kind === "unknown";
  if (isWritten && isNever && !isProbe && !scope.present.includes(value.reference as string)) {
    const known = container.node.kind === "table" ? Object.keys(container.node.rows) : [];
    const hint =
      container.type.kind === "list"
        ? "the first item is list[0], and the last list[size(list) - 1]"
        : didYouMean(String(constantIn(key)), known);
    return fail(scope, range, `${what} is never there`, hint);
  }
  return mayBeMissing(value, isPresent, { what }, scope, container);
}
