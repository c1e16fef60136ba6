import { at, type Dict, isDict, member } from "../ir/data.js";
import type { Scope } from "../ir/evaluate.js";
import type { Expression } from "../ir/expression.js";
import { requestPath, visitThrough } from "../ir/traverse.js";

/** The names that lead from a request to a value. */
export type RequestPath = readonly string[];

/** A number in the path is an index into a list. */
export function valueAt(root: unknown, path: readonly (string | number)[]): unknown {
  return path.reduce<unknown>((value, key) => at(value, key), root);
}

export function withValueAt(dict: Dict, [name, ...rest]: RequestPath, value: unknown): Dict {
  if (rest.length === 0) return withMember(dict, name as string, value);
  const inner = member(dict, name as string);
  return withMember(dict, name as string, withValueAt(isDict(inner) ? inner : {}, rest, value));
}

/** A copy with the member set, or left out if it is undefined. */
export function withMember(dict: Dict, name: string, value: unknown): Dict {
  if (value !== undefined) return { ...dict, [name]: value };
  const { [name]: _leftOut, ...rest } = dict;
  return rest;
}

/** The places in a request that an expression reads, such as `["args", "to"]`. */
export function readsOf(root: Expression, definitions: Scope["definitions"]): string[][] {
  const paths = new Map<string, string[]>();
  visitThrough([root], definitions, (node) => {
    const path = requestPath(node);
    if (path) paths.set(JSON.stringify(path), path);
    return path === undefined;
  });
  return [...paths.values()];
}
