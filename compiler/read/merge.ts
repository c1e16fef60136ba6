import { isDeepStrictEqual } from "node:util";
import { isDict } from "../../ir/data.js";
import { errorAt, lineOf, type Report } from "../diagnostics/diagnostic.js";
import { didYouMean } from "../diagnostics/suggest.js";
import type { ManifestDocument } from "../document/schema.js";
import { amend, type Key, listAt, mappingAt, type Tree } from "../document/tree.js";

type DocumentTree = Tree<ManifestDocument>;

/** Lists to which each file adds. */
const JOINED = new Set(
  "sandbox.writable sandbox.unreadable sandbox.hosts rules invariants side_effect_surfaces transition_policies taint_rules budgets.custom economic.policies".split(
    " ",
  ),
);

/** Mappings below a section to which each file adds, as it does to the sections themselves. */
const SHARED = new Set(["observability.per_action", "economic.budgets", "economic.model_pricing"]);

/** `parts` are what several files have at `path`. Where they cannot be joined they must be the same. */
function join(parts: readonly Tree[], path: readonly Key[], report: Report): Tree {
  const first = parts[0] as Tree;
  if (parts.length === 1) return first;
  const last = parts.at(-1) as Tree;
  const dropped = parts.flatMap((part) => part.dropped);
  const dotted = path.join(".");
  if (JOINED.has(dotted)) {
    const items = parts.flatMap((part) => [...part.children.values()]);
    return listAt(last, items, dropped);
  }
  if (isDict(first.value) && (path.length <= 1 || SHARED.has(dotted))) {
    const keys = new Set(parts.flatMap((part) => [...part.children.keys()]));
    const partsAt = (key: Key): Tree[] => parts.flatMap((part) => part.children.get(key) ?? []);
    const joined = [...keys].map((key): [Key, Tree] => [key, join(partsAt(key), [...path, key], report)]);
    return mappingAt(last, new Map(joined), dropped);
  }
  for (const part of parts.filter(({ value }) => !isDeepStrictEqual(value, first.value))) {
    const message = `${JSON.stringify(dotted)} is already defined, differently, in an included file`;
    report(errorAt(part.keySpan, message, `see ${first.keySpan.file.name}:${lineOf(first.keySpan)}`));
  }
  return first;
}

/** `isInternal(address)` overrides `isInternal(a)`. */
function letName(key: string): string {
  return key.replace(/\s*\(.*|\+$/s, "");
}

/** The root's `hosts+` adds to the included list or table `hosts`. Without the plus it takes its place. */
function overriding(included: [string, Tree], override: [string, Tree] | undefined, report: Report): [string, Tree] {
  if (!override?.[0].endsWith("+")) return override ?? included;
  const [[name, old], [, added]] = [included, override];
  if (Array.isArray(old.value) && Array.isArray(added.value))
    return [name, listAt(added, [...old.items(), ...added.items()])];
  if (isDict(old.value) && isDict(added.value)) {
    const rows = added.entries().map(([key, row]) => {
      const earlier = old.children.get(key);
      return earlier ? overriding([key, earlier], [`${key}+`, row], report) : ([key, row] as const);
    });
    return [name, mappingAt(added, new Map<Key, Tree>([...old.children, ...rows]))];
  }
  report(
    errorAt(
      added.keySpan,
      "only a list can be added to a list, and a table to a table",
      `to replace ${name}, leave out the +`,
    ),
  );
  return included;
}

/** The root's own `let` values. Those that add to an included one have been taken up there. */
function ownLets(root: DocumentTree, included: readonly DocumentTree[], report: Report): Tree | undefined {
  const lets = root.get("let");
  const names = new Set(included.flatMap((tree) => Object.keys(tree.value.let ?? {})));
  const own = lets?.entries().filter(([key, { keySpan }]) => {
    if (!key.endsWith("+")) return true;
    const name = letName(key);
    if (!names.has(name))
      report(errorAt(keySpan, `no included file has ${JSON.stringify(name)}`, didYouMean(name, names)));
    else if (lets.children.has(name)) report(errorAt(keySpan, `${JSON.stringify(name)} is both replaced and added to`));
    return false;
  });
  return lets && mappingAt(lets, new Map(own), lets.dropped);
}

/** What an included file adds to the root. */
function contribution(included: DocumentTree, root: DocumentTree, report: Report): Tree {
  const rootOnly = { skip: included.get("skip"), expires: included.get("manifest")?.get("expires") };
  for (const [key, node] of Object.entries(rootOnly)) {
    if (node) report(errorAt(node.keySpan, `only the root manifest may have "${key}"`));
  }
  const skipped = new Set(root.value.skip);
  const overrides = new Map(
    root
      .get("let")
      ?.entries()
      .map((entry) => [letName(entry[0]), entry]),
  );
  const rules = included.get("rules");
  const lets = included.get("let");
  const kept = rules?.items().filter((rule) => !skipped.has(rule.value.id)) ?? [];
  const overridden = lets?.entries().map((entry) => overriding(entry, overrides.get(letName(entry[0])), report));
  return amend(included, {
    $schema: undefined,
    manifest: undefined,
    include: undefined,
    skip: undefined,
    rules: rules && listAt(rules, kept, rules.dropped),
    let: lets && mappingAt(lets, new Map(overridden), lets.dropped),
  });
}

export function checkSkips(root: DocumentTree, included: readonly DocumentTree[], report: Report): void {
  if (included.some((tree) => tree.dropped.includes("rules") || tree.get("rules")?.dropped.length)) return;
  const ids = new Set(included.flatMap((tree) => tree.value.rules ?? []).map((rule) => rule.id));
  for (const { value: id, span } of root.get("skip")?.items() ?? []) {
    if (!ids.has(id)) report(errorAt(span, `no included rule has the id ${JSON.stringify(id)}`, didYouMean(id, ids)));
  }
}

/** Reports what the root would take away from the self-protection pack. */
export function checkSealed(root: DocumentTree, pack: DocumentTree, report: Report): void {
  const ids = new Set(pack.value.rules?.map(({ id }) => id));
  for (const { value: id, span } of root.get("skip")?.items() ?? []) {
    if (ids.has(id)) report(errorAt(span, `the rule ${JSON.stringify(id)} protects the guard, and cannot be skipped`));
  }
  const lets = new Set(Object.keys(pack.value.let ?? {}).map(letName));
  for (const [key, { keySpan }] of root.get("let")?.entries() ?? []) {
    if (!lets.has(letName(key))) continue;
    const message = `${JSON.stringify(letName(key))} protects the guard, and cannot be overridden`;
    report(errorAt(keySpan, message, "give yours another name"));
  }
}

/** One document, with no `include` or `skip` left. What is included comes before the root's own. */
export function mergeDocuments(root: DocumentTree, included: readonly DocumentTree[], report: Report): DocumentTree {
  const parts = included.map((tree) => contribution(tree, root, report));
  const own = amend(root, { include: undefined, skip: undefined, let: ownLets(root, included, report) });
  return join([...parts, own], [], report) as DocumentTree;
}
