import * as z from "zod";
import { isDict } from "../../ir/data.js";
import { errorAt, ignore, type Report } from "../diagnostics/diagnostic.js";
import { didYouMean, nearest } from "../diagnostics/suggest.js";
import { alternativesOf, definitionOf, describeSchema, meantValue, mismatch, type Schema } from "./mismatch.js";
import { derive, type Key, listAt, mappingAt, type Tree } from "./tree.js";

// Zod judges each scalar, but the walk is ours: it goes on past an error, prunes only what is broken, and sees
// `__proto__`, which zod skips. After a misspelt key or value it reads on as if that were spelt right, so that one
// slip causes one error. No value is transformed, so schemas hold no defaults or transforms.

/** Stands in `Tree.dropped` for an item of a list, whose own index has passed to the next item. */
const SOME_ITEM = -1;

/** The label of the whole file. No key is empty. */
const ROOT = "";

function subjectOf(label: Key): string {
  if (label === ROOT) return "the manifest";
  return typeof label === "number" ? "this item" : JSON.stringify(label);
}

function isMeantFor(value: unknown, alternative: Schema): boolean {
  const { type } = definitionOf(alternative);
  if (type === "object" || type === "record") return isDict(value);
  if (type === "array") return Array.isArray(value);
  return alternative._zod.values?.has(value as string) ?? (type === "unknown" || typeof value === type);
}

/** The part of `schema` that is meant for a value of this kind, if there is one. */
function branchFor(value: unknown, schema: Schema): Schema | undefined {
  return alternativesOf(schema).find((alternative) => isMeantFor(value, alternative));
}

/** A key with nothing after it is an empty mapping, where only a mapping can stand. */
function emptyFor(node: Tree, schema: Schema): Tree | null {
  const isMapping = (alternative: Schema): boolean => ["object", "record"].includes(definitionOf(alternative).type);
  return alternativesOf(schema).every(isMapping) ? mappingAt(node, new Map()) : null;
}

function conformList(node: Tree, item: Schema, report: Report): Tree | null {
  const items = [...node.children].flatMap(([index, child]) => conformNode(child, index, item, report) ?? []);
  if (items.length < node.children.size) return items.length === 0 ? null : listAt(node, items, [SOME_ITEM]);
  return items.every((child, index) => child === node.children.get(index)) ? node : listAt(node, items);
}

function conformMembers(node: Tree, conformMember: (key: string, child: Tree) => [string, Tree | null]): Tree {
  const children = new Map<Key, Tree>();
  const dropped = [...node.dropped];
  let changed = false;
  for (const [written, child] of node.children) {
    const [key, kept] = conformMember(written as string, child);
    if (kept === null) dropped.push(key);
    else children.set(key, kept);
    changed ||= key !== written || kept !== child;
  }
  return changed ? mappingAt(node, children, dropped) : node;
}

function conformRecord(node: Tree, member: Schema, report: Report): Tree {
  return conformMembers(node, (key, child) => {
    if (key !== "") return [key, conformNode(child, key, member, report)];
    report(errorAt(child.keySpan, "a name must not be empty"));
    return [key, null];
  });
}

function conformObject(node: Tree, label: Key, shape: Readonly<Record<string, Schema>>, report: Report): Tree | null {
  const result = conformMembers(node, (key, child) => {
    if (Object.hasOwn(shape, key)) return [key, conformNode(child, key, shape[key] as Schema, report)];
    const known = Object.keys(shape);
    const hint = didYouMean(key, known) ?? `the keys here are ${known.join(", ")}`;
    report(errorAt(child.keySpan, `unknown key ${JSON.stringify(key)}`, hint));
    const meant = nearest(key, known);
    if (meant === undefined || node.children.has(meant)) return [key, null];
    return [meant, conformNode(child, meant, shape[meant] as Schema, ignore)];
  });
  let complete = true;
  for (const key in shape) {
    const member = shape[key] as Schema;
    if (result.children.has(key) || definitionOf(member).type === "optional") continue;
    complete = false;
    if (result.dropped.includes(key)) continue;
    report(errorAt(node.keySpan, `${subjectOf(label)} needs "${key}"`, `it takes ${describeSchema(member)}`));
  }
  return complete ? result : null;
}

function conformNode(written: Tree, label: Key, schema: Schema, report: Report): Tree | null {
  const node = (written.value === null && emptyFor(written, schema)) || written;
  const branch = branchFor(node.value, schema);
  if (branch === undefined) {
    report(mismatch(node, subjectOf(label), schema));
    const meant = meantValue(node.value, schema);
    return meant === undefined ? null : derive(node, meant);
  }
  const definition = definitionOf(branch);
  if (definition.type === "object") return conformObject(node, label, definition.shape, report);
  if (definition.type === "record") return conformRecord(node, definition.valueType, report);
  if (definition.type === "array" && node.children.size > 0) return conformList(node, definition.element, report);
  const { error } = z.safeParse(branch, node.value);
  if (error) report(mismatch(node, subjectOf(label), schema, error.issues[0]));
  return error ? null : node;
}

/** Reports each part of a file that does not fit the schema, and gives the rest. Null if a required section is lost. */
export function conform<Root extends z.ZodObject>(
  root: Tree,
  schema: Root,
  report: Report,
): Tree<z.infer<Root>> | null {
  // A section whose items are all commented out is an empty list.
  const sections = [...root.children].map(([key, section]): [Key, Tree] => {
    const isEmptyList = section.value === null && Object.hasOwn(schema.shape, key) && branchFor([], schema.shape[key]);
    return [key, isEmptyList ? listAt(section, []) : section];
  });
  return conformNode(mappingAt(root, new Map(sections)), ROOT, schema, report) as Tree<z.infer<Root>> | null;
}
