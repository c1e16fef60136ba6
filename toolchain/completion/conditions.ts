import type { WorldAction } from "../../compiler/check/actions.js";
import type { World } from "../../compiler/check/world.js";
import { ATTRIBUTES } from "../../compiler/condition/attributes.js";
import { FUNCTIONS, METHODS } from "../../compiler/condition/calls.js";
import { BUILTIN_NAMES } from "../../compiler/condition/names.js";
import {
  declaredType,
  describeType,
  isText,
  itemOrSelf,
  listOf,
  STRING,
  type ValueType,
} from "../../compiler/condition/types.js";
import { member } from "../../ir/data.js";
import type { CompletionItem } from "./keys.js";

const CHAIN = String.raw`[A-Za-z_]\w*(?:\.\w+)*`;
const RECEIVER = new RegExp(String.raw`(${CHAIN})\.$`);
const BINDING = new RegExp(String.raw`(${CHAIN})\.(?:all|exists|exists_one|filter|map)\(\s*(\w+)\s*,`, "g");

/** By what the usage of a method calls its receiver. */
const RECEIVERS: Readonly<Record<string, (type: ValueType) => boolean>> = {
  list: ({ kind }) => kind === "list" || kind === "map",
  text: isText,
  path: ({ kind }) => kind === "path",
  time: ({ declaration }) => declaration?.type === "time",
  x: (type) => isText(type) || type.kind === "list" || type.kind === "map",
};

function membersOf(type: ValueType | undefined): Map<string, ValueType> {
  if (type?.kind === "dict") return new Map(type.fields.map((field) => [field.name, declaredType(field)]));
  return new Map(Object.entries(member(ATTRIBUTES, type?.kind ?? "") ?? {}));
}

function typeOf(chain: string, variables: ReadonlyMap<string, ValueType>): ValueType | undefined {
  const [first = "", ...names] = chain.split(".");
  return names.reduce((type, name) => membersOf(type).get(name), variables.get(first));
}

function typed(kind: CompletionItem["kind"], types: ReadonlyMap<string, ValueType>): CompletionItem[] {
  return Array.from(types, ([label, type]) => ({
    label,
    kind,
    detail: describeType(type),
    description: type.declaration?.description,
  }));
}

const named = (kind: CompletionItem["kind"], names: readonly string[]): CompletionItem[] =>
  names.map((label) => ({ label, kind }));

function callable(signatures: readonly [string, { readonly usage: string }][]): CompletionItem[] {
  return signatures.map(([label, { usage }]) => ({ label, kind: "function", detail: usage }));
}

/** What can follow `before`, the start of a condition on the calls of these actions. */
export function completeCondition(before: string, world: World, actions: readonly WorldAction[]): CompletionItem[] {
  const { document } = world;
  const variables = new Map<string, ValueType>([
    ["args", { kind: "dict", fields: actions.flatMap(({ params }) => params) }],
    ["context", { kind: "dict", fields: world.context }],
    ["taint", listOf(STRING)],
    ["data", listOf(STRING)],
    ["tool", STRING],
  ]);
  for (const [, list = "", variable = ""] of before.matchAll(BINDING)) {
    const type = typeOf(list, variables);
    if (type) variables.set(variable, itemOrSelf(type));
  }

  if (!before.endsWith(".")) {
    const sections = (["counters", "records"] as const).filter((section) => document[section]);
    const lets = Object.keys(document.let ?? {}).map((key) => key.replace(/\(.*/, ""));
    return [
      ...typed("variable", variables),
      ...named("variable", [...BUILTIN_NAMES.filter((name) => name !== "counters"), ...sections, ...lets, "program"]),
      ...named("variable", document.profiles ? ["profile"] : []),
      ...callable(Object.entries(FUNCTIONS)),
    ];
  }
  const receiver = RECEIVER.exec(before)?.[1] ?? "";
  if (receiver === "counters" || receiver === "records") return named("field", Object.keys(document[receiver] ?? {}));
  const type = typeOf(receiver, variables);
  const methods = Object.entries(METHODS).filter(
    ([, { usage }]) => type && RECEIVERS[usage.split(".")[0] as string]?.(type),
  );
  return [...typed("field", membersOf(type)), ...callable(methods)];
}
