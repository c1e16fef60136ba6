import type { Action, Declaration } from "../../ir/action.js";
import { type Dict, isDict, member } from "../../ir/data.js";
import type { Scalar } from "../../ir/expression.js";
import { getOrInsert } from "../../ir/maps.js";
import type { MatchedCall } from "./call.js";
import type { DeclaredAs } from "./vouchers.js";

/** One scalar among a call's arguments, however deep. */
export interface Leaf {
  /** The argument, and the declared fields below it. */
  readonly path: string;
  readonly value: Scalar;
  readonly standard: DeclaredAs;
  /** It is an undeclared key, which a tool may send on as readily as a value. */
  readonly isKey: boolean;
  /** Set once it has been found vouched for. */
  isVouched: boolean;
}

/** The model names an undeclared argument. No tool has one that is named like an address, a link or a long number. */
const HOLDS_A_VALUE = /.@|\/|\d{5}/;

/** What lies in a list or dict and has no declaration of its own is held to its parent's standard. */
function inherited(parent: DeclaredAs): DeclaredAs {
  if (parent === null) return null;
  const { source, kind, vouchedWhen, accepts } = parent;
  return { type: "any", source, kind, vouchedWhen, accepts };
}

const indexes = new WeakMap<readonly Declaration[], Map<string, Declaration>>();

function declarationOf(declarations: readonly Declaration[] | undefined, name: string): Declaration | undefined {
  if (declarations === undefined || declarations.length <= 16) return declarations?.find((one) => one.name === name);
  return getOrInsert(indexes, declarations, () => new Map(declarations.map((one) => [one.name, one]))).get(name);
}

function collect(value: unknown, path: string, standard: DeclaredAs, leaves: Leaf[]): void {
  if (value == null || value === "") return;
  const declared = standard as Declaration | null;
  if (Array.isArray(value)) {
    const items = declared?.items ?? inherited(standard);
    for (const item of value) collect(item, path, items, leaves);
  } else if (isDict(value)) {
    for (const [key, inner] of Object.entries(value)) {
      const field = declarationOf(declared?.fields, key);
      if (field) collect(inner, `${path}.${key}`, field, leaves);
      else {
        const open = inherited(standard);
        if (key !== "") leaves.push({ path, value: key, standard: open, isKey: true, isVouched: false });
        collect(inner, path, declared?.values ?? open, leaves);
      }
    }
  } else leaves.push({ path, value: value as Scalar, standard, isKey: false, isVouched: false });
}

function leavesOfArguments(action: Action, args: Dict): Leaf[] {
  const leaves: Leaf[] = [];
  for (const name of Object.keys(args)) {
    const declared = declarationOf(action.params, name) ?? null;
    if (!declared && HOLDS_A_VALUE.test(name))
      leaves.push({ path: name, value: name, standard: null, isKey: true, isVouched: false });
    collect(args[name], name, declared, leaves);
  }
  return leaves;
}

let last: { readonly call: MatchedCall; readonly leaves: Leaf[] } | undefined;

/** Null and empty values are left out: there is nothing in them to vouch for. */
export function leavesOf(call: MatchedCall): Leaf[] {
  if (last?.call !== call) {
    const args = member(call.scope.request, "args");
    last = { call, leaves: isDict(args) ? leavesOfArguments(call.action, args) : [] };
  }
  return last.leaves;
}
