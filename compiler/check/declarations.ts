import { type Declaration, type DeclaredType, flatten } from "../../ir/action.js";
import { isKind, isNumber } from "../../ir/data.js";
import type { Kind, Scalar } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import { composed, parsePath } from "../../parsed/path.js";
import { type DeclarationDocument, type FullDeclarationDocument, inFull } from "../document/declaration.js";
import type { Manifest, Path } from "../document/manifest.js";
import { regexProblem, wholeValuePattern } from "./regex.js";
import type { Reporter } from "./reporter.js";
import { checkZone } from "./time.js";
import { PARSED_VOCABULARIES } from "./vocabulary.js";

export interface DeclarationReader {
  readonly manifest: Manifest;
  readonly report: Reporter;
}

/** What a declaration passes on to its items and fields. */
type Inherited = Pick<Declaration, "source" | "kind" | "base" | "zone"> & { readonly open: boolean };

const TEXT: readonly DeclaredType[] = ["str", "url", "email", "path", "shell"];
const APPLIES_TO: Partial<Record<keyof FullDeclarationDocument, readonly DeclaredType[]>> = {
  items: ["list"],
  values: ["map"],
  fields: ["dict"],
  extra_fields: ["dict"],
  base: ["path", "list", "map"],
  zone: ["time", "list", "map"],
  min: [...TEXT, "int", "float", "list", "map"],
  max: [...TEXT, "int", "float", "list", "map"],
  enum: [...TEXT, "int", "float", "bool"],
  pattern: TEXT,
};

const HINTS: Partial<Record<DeclaredType, string>> = { list: "put it under `items`", map: "put it under `values`" };

export function kindOf(type: DeclaredType): Kind | undefined {
  if (TEXT.includes(type) || type === "time") return "string";
  if (type === "map") return "dict";
  return type === "any" ? undefined : type === "float" ? "number" : (type as Kind);
}

/** Where a manifest uses `context.project` for something that is no path, its paths are tied to the working folder. */
export function defaultBase({ manifest }: DeclarationReader): "." | undefined {
  const project = manifest.document.context?.project;
  return project && inFull(project).type !== "path" ? "." : undefined;
}

/** The members of a section such as `params`, in the order written. */
export function checkDeclarations(
  section: Readonly<Record<string, DeclarationDocument>> | undefined,
  path: Path,
  inherited: Inherited,
  reading: DeclarationReader,
): Declaration[] {
  if (!section) return [];
  const written = Object.keys(section);
  const names = written.some((name) => /^\d+$/.test(name))
    ? reading.manifest.keysOf(path).filter((name) => Object.hasOwn(section, name))
    : written;
  return names.map((name) => {
    reading.report.checkName(name, [...path, name], "key");
    return checkDeclaration(name, section[name] as DeclarationDocument, [...path, name], inherited, reading);
  });
}

function checkDeclaration(
  name: string,
  written: DeclarationDocument,
  path: Path,
  outer: Inherited,
  reading: DeclarationReader,
): Declaration {
  const document = inFull(written);
  const { type, description, items, values, fields } = document;
  if (typeof written === "object" && written.required === false && document.required)
    reading.report.error([...path, "required"], `the type ${written.type} says that it is required`);
  const fits = (key: keyof FullDeclarationDocument): boolean => APPLIES_TO[key]?.includes(type) ?? true;
  for (const key of Object.keys(document) as (keyof FullDeclarationDocument)[]) {
    const hint = HINTS[type];
    if (!fits(key))
      reading.report.error([...path, key], `\`${key}\` does not apply to the type ${type}`, { part: "key", hint });
  }
  checkConstraints(document, path, reading.report);
  const inherited: Inherited = {
    source: document.source === "vouched" ? undefined : (document.source ?? outer.source),
    kind: document.kind ?? outer.kind,
    base: document.base ?? outer.base,
    zone: document.zone ?? outer.zone,
    open: document.extra_fields ? document.extra_fields === "allow" : outer.open,
  };
  const declaration = withoutUndefined({
    name,
    type,
    required: document.required ?? false,
    description,
    items: items && fits("items") ? checkDeclaration(name, items, [...path, "items"], inherited, reading) : undefined,
    values:
      values && fits("values") ? checkDeclaration(name, values, [...path, "values"], inherited, reading) : undefined,
    fields: fields && fits("fields") ? checkDeclarations(fields, [...path, "fields"], inherited, reading) : undefined,
    open: type === "dict" ? inherited.open || (!fields && !document.extra_fields) : undefined,
    base:
      type === "path" ? (inherited.base ?? defaultBase(reading)) : type === "shell" ? defaultBase(reading) : undefined,
    zone: type === "time" ? inherited.zone : undefined,
    min: document.min,
    max: document.max,
    enum: fits("enum")
      ? document.enum?.map((value, index) => enumValue(value, type, [...path, "enum", index], reading.report))
      : undefined,
    pattern: (type === "path" && document.pattern ? composed(document.pattern) : document.pattern)?.toWellFormed(),
    source: inherited.source,
    kind: inherited.kind,
  });
  for (const [key, held] of [
    ["base", "path"],
    ["zone", "time"],
  ] as const) {
    if (document[key] !== undefined && fits(key) && !flatten(declaration).some((inner) => inner.type === held))
      reading.report.error([...path, key], `\`${key}\` does not apply to a ${type} that holds no ${held}`, {
        part: "key",
      });
  }
  return declaration;
}

function checkConstraints(
  { min, max, pattern, base, zone }: FullDeclarationDocument,
  path: Path,
  report: Reporter,
): void {
  for (const [key, bound] of Object.entries({ min, max })) {
    if (bound !== undefined && !isNumber(bound)) report.error([...path, key], "the number is beyond ±2^53");
  }
  if (min !== undefined && max !== undefined && min > max)
    report.error([...path, "max"], "`max` is below `min`, so no value fits");
  const problem =
    pattern === undefined ? undefined : (regexProblem(pattern) ?? regexProblem(wholeValuePattern(pattern)));
  if (problem) report.error([...path, "pattern"], problem.message, { hint: problem.hint });
  if (base !== undefined && !parsePath(base, { cwd: "/", home: "/" }))
    report.error([...path, "base"], `${quote(base)} is not a path`);
  if (zone !== undefined) checkZone(zone, [...path, "zone"], report);
}

function enumValue(value: Scalar, type: DeclaredType, path: Path, report: Reporter): Scalar {
  const kind = kindOf(type) as Kind;
  if (!isKind(value, kind)) {
    report.error(path, `${quote(value)} is not of the type ${type}`, {
      hint: kind === "string" ? "put it in quotes" : undefined,
    });
  }
  if (typeof value !== "string") return value === 0 ? 0 : value;
  const normal = PARSED_VOCABULARIES[type as keyof typeof PARSED_VOCABULARIES]?.word(value) ?? value;
  if (typeof normal !== "string") report.error(path, normal.message);
  return typeof normal === "string" ? normal.toWellFormed() : value;
}

/** The IR is JSON, and must equal itself after being written and read. */
export function withoutUndefined<Shape extends object>(record: Shape): Shape {
  const result: Partial<Shape> = {};
  for (const key in record) if (record[key] !== undefined) result[key] = record[key];
  return result as Shape;
}

/** An optional value of the same type, for an action that does not declare it. */
export function withoutConstraints({ name, type, items, values, fields, base, zone }: Declaration): Declaration {
  const inner = fields?.map((field) => ({ ...withoutConstraints(field), required: field.required }));
  const open = type === "dict" || undefined;
  return withoutUndefined({
    name,
    type,
    required: false,
    items: items && withoutConstraints(items),
    values: values && withoutConstraints(values),
    fields: inner,
    open,
    base,
    zone,
  });
}
