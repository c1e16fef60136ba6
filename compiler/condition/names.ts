import { quote } from "../../ir/print.js";
import type { Vocabulary } from "../check/vocabulary.js";
import { didYouMean } from "../diagnostics/suggest.js";
import { expandLet } from "./lets.js";
import { type CheckScope, fail } from "./scope.js";
import type { SyntaxOf } from "./syntax.js";
import { type BuiltinName, constant, INVALID, type TypedTerm } from "./term.js";
import { BOOL, listOf, NUMBER, STRING, type ValueType } from "./types.js";

type NameCheck = (scope: CheckScope, node: SyntaxOf<"name">) => TypedTerm;

function ofCall(read: (scope: CheckScope, action: NonNullable<CheckScope["action"]>) => TypedTerm): NameCheck {
  return (scope, node) =>
    scope.action ? read(scope, scope.action) : fail(scope, node, `"${node.name}" cannot be read here`);
}

function builtin(name: BuiltinName, type: ValueType, reference?: string): TypedTerm {
  return { node: { kind: "builtin", operands: [], name }, type, reference };
}

const oneOf = (vocabulary: Vocabulary | undefined): ValueType => ({ kind: "string", vocabulary });

const BUILTINS: Readonly<Record<string, NameCheck>> = {
  args: ofCall((_, { params }) => builtin("args", { kind: "dict", fields: params }, "args")),
  context: ({ environment }) => builtin("context", { kind: "dict", fields: environment.world.context }, "context"),
  counters: (scope, node) => fail(scope, node, "expected a counter", "write counters.NAME or counters.NAME[key]"),
  tool: ({ environment }) => builtin("tool", oneOf(environment.vocabularies.tools)),
  action: ofCall(({ environment }, { name }) => ({ ...constant(name), type: oneOf(environment.vocabularies.actions) })),
  actor: ({ environment }) => builtin("actor", oneOf(environment.vocabularies.actors)),
  trust: ({ environment }) => builtin("trust", oneOf(environment.vocabularies.levels)),
  tainted: () => builtin("tainted", BOOL),
  taint: ({ environment }) => builtin("taint", listOf(oneOf(environment.vocabularies.channels))),
  data: ({ environment }) => builtin("data", listOf(oneOf(environment.vocabularies.dataClasses))),
  depth: () => builtin("depth", NUMBER),
  now: ({ needs }) => {
    needs.readsClock = true;
    return builtin("now", NUMBER);
  },
};

export const BUILTIN_NAMES: readonly string[] = Object.keys(BUILTINS);

export function checkName(node: SyntaxOf<"name">, scope: CheckScope): TypedTerm {
  const { name } = node;
  const { lets, world } = scope.environment;
  const local = scope.names.get(name);
  if (local) return local;
  if (scope.picksProfile && ["args", "tool", "action", "profile"].includes(name))
    return fail(scope, node, `\`linking\` cannot read ${quote(name)}`, "a profile holds for every call: write a rule");
  if (Object.hasOwn(BUILTINS, name)) return (BUILTINS[name] as NameCheck)(scope, node);
  if (lets.has(name)) return expandLet(node, null, scope);
  if (name === "profile" && (world.document.profiles || world.report.wasDropped(["profiles"]))) {
    if (scope.stateless) return fail(scope, node, `"profile" cannot be read in ${scope.stateless}`);
    return { node: { kind: "profile", operands: [] }, type: oneOf(scope.environment.vocabularies.profiles) };
  }
  // After the lets, as one may have had this name before it had a meaning.
  if (name === "program") return ofCall(() => builtin("program", STRING))(scope, node);
  if (name === "records") return fail(scope, node, "expected a record", "write records.NAME or records.NAME[key]");
  if (world.report.wasDropped(["let", name])) return INVALID;
  return fail(scope, node, `unknown name ${quote(name)}`, hintFor(name, scope));
}

function hintFor(name: string, scope: CheckScope): string {
  if (name === "null") return "a null argument is absent: test it with has(…)";
  if (scope.action?.params.some((param) => param.name === name)) return `did you mean "args.${name}"?`;
  if (name === "profile") return "declare `profiles` and `linking` first";
  const candidates = [
    ...scope.names.keys(),
    "records",
    "program",
    ...BUILTIN_NAMES,
    ...scope.environment.lets.keys(),
    "true",
    "false",
  ];
  const quoting =
    scope.path[0] === "let"
      ? `a \`let\` string is an expression, so text needs inner quotes: '"${name}"'`
      : "text needs quotes";
  return didYouMean(name, candidates) ?? quoting;
}
