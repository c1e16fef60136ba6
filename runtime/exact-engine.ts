import Big from "big.js";
import type { Action, Declaration } from "../ir/action.js";
import { type Dict, isDict, member } from "../ir/data.js";
import { type Decision, refusal } from "../ir/decision.js";
import type { Engine } from "../ir/engine.js";
import type { Expression } from "../ir/expression.js";
import { definitionsOf, type Policy } from "../ir/policy.js";
import type { Request } from "../ir/request.js";
import { toolFinder } from "../ir/resolve.js";
import { requestPath } from "../ir/traverse.js";
import { inexactDigits } from "./long-numbers.js";

interface LongArgument {
  /** The keys that lead to it. A list or a map adds none. */
  readonly path: readonly string[];
  readonly digits: string;
  readonly declared: Declaration | undefined;
}

/** They look at whether a value is there, or at its strings, and at no number in it. */
const BLIND_OPERATORS: readonly unknown[] = ["has", "filled", "size", "strings", "mayHoldLink"];

export const markedArguments = new WeakMap<object, Dict>();

/** Tells `exactEngine` which of the strings in `args` were numbers: those that are marked in `marked`. */
export function noteLongNumbers(args: Dict, marked: Dict): void {
  markedArguments.set(args, marked);
}

/** Puts the nearest number that an engine takes in the place of each long one. */
function withStandIns(value: unknown, marked: unknown): unknown {
  const digits = inexactDigits(marked);
  if (digits !== undefined) return Math.max(-(2 ** 53), Math.min(2 ** 53, Number(digits)));
  if (Array.isArray(value)) return value.map((item, index) => withStandIns(item, (marked as unknown[])[index]));
  if (!isDict(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withStandIns(item, member(marked, key))]));
}

function* longArguments(marked: unknown, path: string[], declared: Declaration | undefined): Generator<LongArgument> {
  const digits = inexactDigits(marked);
  if (digits !== undefined) yield { path, digits, declared };
  else if (Array.isArray(marked)) for (const item of marked) yield* longArguments(item, path, declared?.items);
  else if (isDict(marked)) {
    for (const [key, item] of Object.entries(marked)) {
      const field = declared?.fields?.find(({ name }) => name === key);
      yield* longArguments(item, declared?.values ? path : [...path, key], field ?? declared?.values);
    }
  }
}

/** The path of each field whose value is read, or its bare name where it is reached through a variable. */
function fieldsRead(policy: Policy, tool: string, action: Action): Set<string> {
  const [read, definitions] = [new Set<string>(), definitionsOf(policy)];
  const collect = (part: unknown, isBlind: boolean): void => {
    if (typeof part !== "object" || part === null) return;
    const node = part as Expression;
    if (node.op === "field" && !isBlind) read.add(JSON.stringify(requestPath(node) ?? node.name));
    if (node.op === "definition") {
      const definition = definitions.get(node.name);
      definitions.delete(node.name);
      collect(definition, false);
    }
    const hidesOperands = Array.isArray(part) ? isBlind : BLIND_OPERATORS.includes(node.op);
    for (const inner of Object.values(part)) collect(inner, hidesOperands);
  };
  const { guards = [], routes } = toolFinder(policy)(tool) ?? {};
  collect([guards.filter(({ gate }) => gate !== "schema"), routes, action, policy.economics], false);
  return read;
}

/** The schema's own checks, which the engine made on a stand-in. */
function fits(digits: string, { type, min, max, enum: choices }: Declaration): boolean {
  const number = new Big(digits);
  const isWhole = number.c.length <= number.e + 1;
  return (
    (isWhole || type !== "int") && !choices && !(min != null && number.lt(min)) && !(max != null && number.gt(max))
  );
}

function refused(action: Action, { path }: LongArgument, why: string): Decision {
  const message = `The number in argument ${JSON.stringify(path.join("."))} ${why}.`;
  return { ...refusal("SCHEMA_TYPE_MISMATCH", message), action: action.name };
}

/** Lets a long number pass where no rule reads it, and denies the call where one would read it rounded. */
export function exactEngine(policy: Policy, engine: Engine): Engine {
  return {
    decide(given) {
      const marked = markedArguments.get(member(given, "args") as object);
      if (!marked) return engine.decide(given);
      const request = given as Request;
      const decision = engine.decide({ ...request, args: withStandIns(request.args, marked) });
      const action = policy.actions.find(({ name }) => name === decision.action);
      if (!action || decision.reason.startsWith("SCHEMA_")) return decision;
      const read = fieldsRead(policy, request.tool, action);
      const args: Declaration = { name: "args", type: "dict", required: true, fields: action.params };
      for (const long of longArguments(marked, [], args)) {
        const { path, digits, declared } = long;
        // A condition can read no other as a number.
        if (!declared || declared.type === "any") continue;
        if (!fits(digits, declared)) return refused(action, long, "is not one that its declaration allows");
        if (read.has(JSON.stringify(["args", ...path])) || read.has(JSON.stringify(path.at(-1)))) {
          return refused(action, long, "has more digits than a rule can read exactly. Send at most 15");
        }
      }
      return decision;
    },
  };
}
