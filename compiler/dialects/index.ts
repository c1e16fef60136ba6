import type * as z from "zod";
import { type Dict, isDict, isFilled } from "../../ir/data.js";
import { errorAt, type Report } from "../diagnostics/diagnostic.js";
import { conform } from "../document/conform.js";
import { describeValue } from "../document/mismatch.js";
import { type ManifestDocument, manifestSchema } from "../document/schema.js";
import { amend, derive, type Tree } from "../document/tree.js";
import { fromGateway, gatewaySchema } from "./v1-gateway.js";
import { fromLists, fromWorld, LIST_NAMES, listsSchema, worldSchema } from "./v1-lists.js";
import { fromProvenance, provenanceSchema } from "./v1-provenance.js";
import { fromRuntime, runtimeSchema } from "./v1-runtime.js";
import { fromSchema, schemaDialect } from "./v1-schema.js";
import { fromSuite } from "./v2-suite.js";

const VERSION = "2.0";

/** YAML reads an unquoted `2.0` as a number. */
function isCurrent(version: Tree | undefined): boolean {
  return version?.value === VERSION || version?.value === 2;
}

function someEntryHas(section: Tree | undefined, ...keys: string[]): boolean {
  return section?.items().some(({ children }) => keys.some((key) => children.has(key))) ?? false;
}

/** The two files that `ahc migrate` joins. Neither is a manifest by itself. */
export function linkingPartOf({ children }: Tree): "policy" | "index" | undefined {
  if (isCurrent(children.get("version")) || children.has("actions")) return undefined;
  if (someEntryHas(children.get("rules"), "if", "then", "default")) return "policy";
  return Array.isArray(children.get("profiles")?.value) ? "index" : undefined;
}

/** Each dialect has two marks, so that a slip in one of them is reported in the dialect's own terms. */
export function dialectOf({ children }: Tree): Dialect {
  const isList = (key: string): boolean => Array.isArray(children.get(key)?.value);
  if (children.has("workflow_id")) return "v1-gateway";
  if (children.has("world_id") || isList("allowed_actions")) return "v1-world";
  if (!isCurrent(children.get("version"))) {
    if (isList("capabilities")) return "v1-gateway";
    if (isList("actions") || isList("trust_channels")) return "v1-schema";
    if (!children.has("actions") && LIST_NAMES.some((name) => children.has(name))) return "v1-lists";
    if (!children.has("actions") && someEntryHas(children.get("rules"), "tool")) return "v1-provenance";
    const actions = children.get("actions");
    if (someEntryHas(actions, "type", "requires") && !someEntryHas(actions, "action_class")) return "v1-runtime";
  }
  return children.has("suite") || children.has("capabilities") ? "v2-suite" : "v2";
}

/** A wrong version is reported and put right, so that the rest of the file is checked too. */
function withVersion(root: Tree, report: Report): Tree {
  const version = root.children.get("version");
  if (!isCurrent(version)) {
    const problem = version ? `unknown version ${describeValue(version.value)}` : 'the manifest needs "version"';
    report(errorAt((version ?? root).span, problem, `write version: "${VERSION}"`));
  }
  return amend(root, { version: derive(version ?? root, VERSION) });
}

type Converter = (written: Tree, report: Report) => Tree | null;

/** For a dialect with a shape of its own. `convert` gives the sections of v2, of which an empty `rules` is left out. */
function shaped<Root extends z.ZodObject>(
  schema: Root,
  convert: (root: Tree<z.infer<Root>>, report: Report, written: Tree) => Dict,
): Converter {
  return (written, report) => {
    const root = conform(written, schema, report);
    if (root === null) return null;
    const sections = convert(root, report, written);
    return derive(root, { version: VERSION, ...sections, ...(!isFilled(sections.rules) && { rules: undefined }) });
  };
}

const CONVERTERS = {
  "v1-gateway": shaped(gatewaySchema, fromGateway),
  "v1-lists": shaped(listsSchema, fromLists),
  "v1-provenance": shaped(provenanceSchema, fromProvenance),
  "v1-runtime": shaped(runtimeSchema, fromRuntime),
  "v1-schema": shaped(schemaDialect, fromSchema),
  "v1-world": shaped(worldSchema, fromWorld),
  "v2-suite": (root, report) => fromSuite(withVersion(root, report), report),
  v2: withVersion,
} satisfies Record<string, Converter>;
export type Dialect = keyof typeof CONVERTERS;

/** An included file may leave its version to the root. */
export function withInheritedVersion(root: Tree): Tree {
  const lacksVersion = isDict(root.value) && !root.children.has("version") && dialectOf(root) === "v2";
  return lacksVersion ? amend(root, { version: VERSION }) : root;
}

/** One file, in any dialect, as a v2 document whose parts still point at where they were written. */
export function toDocument(root: Tree, report: Report): Tree<ManifestDocument> | null {
  if (!isDict(root.value)) {
    const message = `a manifest must be a mapping of sections, but this is ${describeValue(root.value)}`;
    report(errorAt(root.span, message, `start with version: "${VERSION}" and actions, or run ahc init`));
    return null;
  }
  if (linkingPartOf(root)) {
    const hint = "ahc migrate joins a linking policy, its profile index and their manifests into one manifest";
    report(errorAt(root.span, "this file picks or lists other manifests, and is none itself", hint));
    return null;
  }
  const converted = CONVERTERS[dialectOf(root)](root, report);
  return converted && conform(converted, manifestSchema, report);
}
