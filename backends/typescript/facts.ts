import { compileFunction } from "node:vm";
import type { Expression } from "../../ir/expression.js";
import { parseShellOnce } from "../../ir/parsers.js";
import { mapOperands } from "../../ir/traverse.js";
import type { DerivedFact } from "../backend.js";
import { block, type Code, js, lines } from "./code.js";
import { Translator } from "./expression.js";
import { Frame } from "./frame.js";
import * as library from "./library/all.js";
import type { Call } from "./library/call.js";
import { ModuleScope } from "./shared.js";
import { declareConstants, fill } from "./template.js";

// The other backends get their derived facts from code that this one generates.

type FactReader = (call: Call) => unknown;

/** Null where the fact is absent. Undefined where it cannot be computed, so that only a guard that needs it fails. */
export type FactValues = (name: string) => unknown;

/** A fact is computed before any guard is tried, so none of its reads may rely on one. */
function unguarded(expression: Expression): Expression {
  const node = mapOperands(expression, unguarded);
  return node.op === "field" ? { ...node, optional: true } : node;
}

function factStatement(shared: ModuleScope, name: string, fact: Expression): Code {
  const frame = new Frame(shared, [fact], { takesCall: true });
  const body = fill(frame.body(new Translator(frame).code(fact)), frame.holes.all);
  return block([...declareConstants(frame.holes.all), js`readers.set(${name}, (call) => ${body});`]);
}

/** Gives the values of these facts for a request. However many of them read a parsed value, it is parsed once. */
export function compileFacts(
  facts: Iterable<DerivedFact>,
  definitions: ReadonlyMap<string, Expression>,
): (request: unknown) => FactValues {
  const shared = new ModuleScope(new Map(Array.from(definitions, ([name, value]) => [name, unguarded(value)])));
  const statements = Array.from(facts, ({ name, expression }) => factStatement(shared, name, unguarded(expression)));
  const code = lines([js`"use strict";`, shared.helperImport(), ...shared.declarations, ...statements]);
  const readers = new Map<string, FactReader>();
  compileFunction(code.text, ["library", "readers"])(() => ({ ...library, parseShell: parseShellOnce }), readers);
  return (request) => {
    const call = library.readRequest(request);
    return (name) => {
      try {
        return (readers.get(name) as FactReader)(call) ?? null;
      } catch {
        return undefined;
      }
    };
  };
}
