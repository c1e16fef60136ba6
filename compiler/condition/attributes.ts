import { quote } from "../../ir/print.js";
import { PROJECT_BASE, parsePath } from "../../parsed/path.js";
import { defaultBase } from "../check/declarations.js";
import { HOSTS, PARSED_VOCABULARIES, RELATIVE_PATHS, SCHEMES, URL_PATHS } from "../check/vocabulary.js";
import { didYouMean } from "../diagnostics/suggest.js";
import { type CheckScope, fail } from "./scope.js";
import type { Name, Range } from "./syntax.js";
import { constant, type TypedTerm } from "./term.js";
import { BOOL, describeType, listOf, type RecordName, STRING, type ValueType } from "./types.js";

const HOST: ValueType = { kind: "string", vocabulary: HOSTS };
const PATH: ValueType = { kind: "path", vocabulary: PARSED_VOCABULARIES.path };
const FEEDER = {
  name: STRING,
  args: listOf(STRING),
  text: STRING,
  env: listOf(STRING),
  paths: listOf(PATH),
  writes: listOf(PATH),
  urls: listOf({ kind: "url", vocabulary: PARSED_VOCABULARIES.url }),
  subcommand: STRING,
  options: listOf(STRING),
  operands: listOf(STRING),
  words: listOf(STRING),
  remote: STRING,
  input: STRING,
  calls: listOf(STRING),
  redirected: BOOL,
  dynamic: BOOL,
};

/** What conditions may read of the records in `parsed/records.ts`. */
export const ATTRIBUTES: Readonly<Record<RecordName, Readonly<Record<string, ValueType>>>> = {
  url: { scheme: { kind: "string", vocabulary: SCHEMES }, host: HOST, path: { kind: "string", vocabulary: URL_PATHS } },
  email: { domain: HOST },
  path: { relative: { kind: "string", vocabulary: RELATIVE_PATHS } },
  shell: { commands: listOf({ kind: "command" }), opaque: BOOL, downloads: listOf(PATH), scripts: listOf(PATH) },
  command: { ...FEEDER, fedBy: listOf({ kind: "feeder" }) },
  feeder: FEEDER,
};

export function hasAttributes(type: ValueType): boolean {
  return Object.hasOwn(ATTRIBUTES, type.kind);
}

export function checkAttribute(record: TypedTerm, name: Name, scope: CheckScope): TypedTerm {
  const attributes = ATTRIBUTES[record.type.kind as RecordName];
  if (!Object.hasOwn(attributes, name.name)) {
    const known = Object.keys(attributes);
    const hint = name.name === "fedBy" ? "fedBy already lists every command upstream" : didYouMean(name.name, known);
    return fail(
      scope,
      name,
      `${describeType(record.type)} has no ${quote(name.name)}`,
      hint ?? `it has ${known.join(", ")}`,
    );
  }
  if (name.name === "relative") requireStart(record.type.declaration?.base ?? ".", scope);
  if (name.name === "paths" || name.name === "writes") scope.needs.shellPaths.add(name.name);
  return attributeOf(record, name.name, attributes[name.name] as ValueType);
}

export function attributeOf(record: TypedTerm, name: string, type: ValueType): TypedTerm {
  return { node: { kind: "attribute", operands: [record], name }, type, presence: record.presence };
}

/** Makes the folder that `path` starts from a required part of the context. */
function requireStart(path: string, { needs }: CheckScope): void {
  if (path.startsWith("/")) return;
  needs.readContext({ name: path.startsWith("~") ? "home" : "cwd", type: "path", required: true });
}

/** An attribute of a path written in a condition, which starts where the path that it is compared with does. */
export function writtenPath(
  text: string,
  attribute: "text" | "folder",
  like: ValueType,
  range: Range,
  scope: CheckScope,
): TypedTerm {
  const base = like.declaration?.base;
  if (!parsePath(text, { cwd: "/", home: "/" })) return fail(scope, range, `${quote(text)} is not a path`);
  const fixed = parsePath(text, undefined, base);
  if (fixed) return constant(fixed[attribute]);
  requireStart(text.startsWith("~") ? text : (base ?? text), scope);
  const start = text.startsWith("~") ? base : (base ?? defaultBase(scope.environment.world) ?? PROJECT_BASE);
  return { node: { kind: "path", operands: [], text, attribute, base: start }, type: STRING };
}
