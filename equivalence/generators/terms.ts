import type { TypeName } from "../../compiler/document/declaration.js";
import type { Declared } from "./declarations.js";

/** The type of what a condition reads. */
export interface Shape {
  readonly type: TypeName | "command" | "feeder";
  readonly required?: boolean;
  readonly items?: Shape;
  /** Of a map or a table. */
  readonly values?: Shape;
  readonly fields?: Readonly<Record<string, Shape>>;
  /** The only literals that it may be compared with. */
  readonly words?: readonly string[];
}

/** Something that a condition can read, once it has tested `has` of each of `needs`. */
export interface Readable {
  readonly text: string;
  readonly shape: Shape;
  readonly needs: readonly string[];
}

export const TEXT: Shape = { type: "str" };
export const NUMBER: Shape = { type: "float" };
export const BOOLEAN: Shape = { type: "bool" };
export const listOf = (items: Shape): Shape => ({ type: "list", items });

const PATHS = listOf({ type: "path" });
const FEEDER: Readonly<Record<string, Shape>> = {
  name: TEXT,
  text: TEXT,
  args: listOf(TEXT),
  env: listOf(TEXT),
  paths: PATHS,
  writes: PATHS,
  urls: listOf({ type: "url" }),
  subcommand: TEXT,
  options: listOf(TEXT),
  operands: listOf(TEXT),
  words: listOf(TEXT),
  remote: TEXT,
  input: TEXT,
  calls: listOf(TEXT),
  redirected: BOOLEAN,
  dynamic: BOOLEAN,
};
const ATTRIBUTES: Readonly<Partial<Record<Shape["type"], Readonly<Record<string, Shape>>>>> = {
  url: { scheme: { type: "str", words: ["https", "HTTP", "ftp"] }, host: TEXT, path: TEXT },
  email: { domain: TEXT },
  path: { relative: TEXT },
  shell: { commands: listOf({ type: "command" }), opaque: BOOLEAN, downloads: PATHS, scripts: PATHS },
  command: { ...FEEDER, fedBy: listOf({ type: "feeder" }) },
  feeder: FEEDER,
};

/** A string literal of CEL. */
export function quoted(text: string): string {
  return JSON.stringify(text).replace("\u007f", "\\x7f");
}

/** The value itself, and every field and attribute below it. */
export function termsOf(text: string, shape: Shape, needs: readonly string[] = []): Readable[] {
  const attributes = Object.entries(ATTRIBUTES[shape.type] ?? {});
  return [
    { text, shape, needs },
    ...attributes.flatMap(([name, attribute]) => termsOf(`${text}.${name}`, attribute, needs)),
    ...membersOf(text, shape.fields ?? {}, needs),
  ];
}

export function membersOf(
  parent: string,
  members: Readonly<Record<string, Shape | Declared>>,
  needs: readonly string[] = [],
): Readable[] {
  return Object.entries(members).flatMap(([name, shape]) => {
    const isPlain = /^[a-z_]\w*$/i.test(name) && !/^(?:in|else|null|true)$/.test(name);
    const text = isPlain ? `${parent}.${name}` : `${parent}[${quoted(name)}]`;
    return termsOf(text, shape, shape.required ? needs : [...needs, text]);
  });
}

export const isNumeric = ({ type }: Shape): boolean => type === "int" || type === "float";
export const isTextual = ({ type }: Shape): boolean => ["str", "url", "email", "path", "shell"].includes(type);
