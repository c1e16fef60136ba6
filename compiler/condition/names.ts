import { field, literal, REQUEST } from "../../ir/construct.js";
import { quote } from "../../ir/print.js";
import { didYouMean } from "../diagnostics/suggest.js";
import { ARGS, CONTEXT, DATA, NOW, SESSION_FACTS, TAINT, TAINTED } from "../lower/request.js";
import { expandLet } from "./lets.js";
import { fail, type Scope } from "./scope.js";
import type { SyntaxOf } from "./syntax.js";
import { boolean, listOf, number, STRING, UNKNOWN, type Value } from "./values.js";

type Builtin = (scope: Scope, node: SyntaxOf<"name">) => Value;

function ofCall(read: (scope: Scope, action: NonNullable<Scope["action"]>) => Value): Builtin {
  return (scope, node) =>
    scope.action ? read(scope, scope.action) : fail(scope, node, `"${node.name}" cannot be read here`);
}

const BUILTINS: Readonly<Record<string, Builtin>> = {
  args: ofCall((_, { params }) => ({ expression: ARGS, type: { kind: "dict", fields: params }, place: "args" })),
  context: ({ compilation }) => ({
    expression: CONTEXT,
    type: { kind: "dict", fields: compilation.world.context },
    place: "context",
  }),
  counters: (scope, node) => fail(scope, node, "expected a counter", "write counters.NAME or counters.NAME[key]"),
  tool: ({ compilation }) => ({
    expression: field(REQUEST, "tool", "string"),
    type: { kind: "string", vocabulary: compilation.vocabularies.tools },
  }),
  action: ofCall(({ compilation }, { name }) => ({
    expression: literal(name),
    type: { kind: "string", vocabulary: compilation.vocabularies.actions },
  })),
  actor: ({ compilation }) => ({
    expression: compilation.caller.actor,
    type: { kind: "string", vocabulary: compilation.vocabularies.actors },
  }),
  trust: ({ compilation }) => ({
    expression: compilation.caller.level(),
    type: { kind: "string", vocabulary: compilation.vocabularies.levels },
  }),
  tainted: () => boolean(TAINTED),
  taint: () => ({ expression: TAINT, type: listOf(STRING) }),
  data: ({ compilation }) => ({
    expression: DATA,
    type: listOf({ kind: "string", vocabulary: compilation.vocabularies.dataClasses }),
  }),
  depth: () => number(field(SESSION_FACTS, "depth", "number", true)),
  now: ({ needs }) => {
    needs.readsClock = true;
    return number(NOW);
  },
};

export const BUILTIN_NAMES: readonly string[] = Object.keys(BUILTINS);

export function checkName(node: SyntaxOf<"name">, scope: Scope): Value {
  const { name } = node;
  const { lets, world } = scope.compilation;
  const local = scope.names.get(name);
  if (local) return local;
  if (Object.hasOwn(BUILTINS, name)) return (BUILTINS[name] as Builtin)(scope, node);
  if (lets.has(name)) return expandLet(node, null, scope);
  if (world.report.wasDropped(["let", name])) return UNKNOWN;
  return fail(scope, node, `unknown name ${quote(name)}`, hintFor(name, scope));
}

function hintFor(name: string, scope: Scope): string {
  if (name === "null") return "a null argument is absent: test it with has(…)";
  if (scope.action?.params.some((param) => param.name === name)) return `did you mean "args.${name}"?`;
  const candidates = [...scope.names.keys(), ...BUILTIN_NAMES, ...scope.compilation.lets.keys(), "true", "false"];
  const quoting =
    scope.path[0] === "let"
      ? `a \`let\` string is an expression, so text needs inner quotes: '"${name}"'`
      : "text needs quotes";
  return didYouMean(name, candidates) ?? quoting;
}
