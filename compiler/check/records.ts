import type { Declaration } from "../../ir/action.js";
import type { Path } from "../document/manifest.js";
import type { RecordDocument } from "../document/records.js";
import type { WorldAction } from "./actions.js";
import { checkDeclarations } from "./declarations.js";
import { checkWindow } from "./time.js";
import type { World } from "./world.js";

/** An expression of the manifest that is yet to be checked. */
export interface KeyPart {
  readonly text: string;
  readonly path: Path;
}

/** A record with its names resolved and its defaults filled in. Its keys are checked for each action, later. */
export interface WorldRecord {
  readonly name: string;
  readonly path: Path;
  readonly from: readonly WorldAction[];
  readonly each: readonly string[];
  readonly key: readonly KeyPart[];
  readonly fields: readonly Declaration[];
  readonly keep: "last" | "first";
  readonly changedBy: readonly { readonly actions: readonly WorldAction[]; readonly key: readonly KeyPart[] }[];
  readonly maxAgeSeconds: number | null;
}

export function checkRecords(world: World): WorldRecord[] {
  return Object.entries(world.document.records ?? {}).map(([name, document]) => checkRecord(name, document, world));
}

function checkRecord(name: string, document: RecordDocument, world: World): WorldRecord {
  const { report } = world;
  const path = ["records", name];
  report.checkName(name, path, "key");
  const { max_age: maxAge, keep = "last" } = document;
  const maxAgeSeconds = maxAge === undefined ? null : (checkWindow(maxAge, [...path, "max_age"], report) ?? null);
  const key = keyParts(document.key, [...path, "key"]);
  const changedBy = checkChanges(document.changed_by, key.length, [...path, "changed_by"], world);
  if (keep === "first" && changedBy.length > 0)
    report.warn([...path, "changed_by"], "`changed_by` does nothing: a `keep: first` record is never removed", {
      part: "key",
    });
  return {
    name,
    path,
    from: world.select(document.from, [...path, "from"]),
    each: checkEach(document.each, [...path, "each"], world),
    key,
    fields: checkDeclarations(document.fields, [...path, "fields"], { open: true }, world),
    keep,
    changedBy: keep === "first" ? [] : changedBy,
    maxAgeSeconds,
  };
}

function keyParts(written: string | readonly string[] | true | undefined, path: Path): KeyPart[] {
  if (written === undefined || written === true) return [];
  if (typeof written === "string") return [{ text: written, path }];
  return written.map((text, index) => ({ text, path: [...path, index] }));
}

function checkEach(each: string | undefined, path: Path, { report }: World): string[] {
  const steps = each === undefined || each === "." ? [] : each.split(".");
  if (steps.some((step) => /^\$?$|\[[\d*]*\]$/.test(step)))
    report.error(path, "a path is names with dots between them", { hint: "write it like orders or users.*.cards.*" });
  return steps;
}

function checkChanges(
  written: RecordDocument["changed_by"],
  length: number,
  path: Path,
  { report, select }: World,
): WorldRecord["changedBy"] {
  if (written === undefined) return [];
  const changes =
    typeof written === "string" || Array.isArray(written)
      ? [{ actions: select(written, path), key: [], place: path }]
      : Object.entries(written).map(([selector, key]) => {
          const place = [...path, selector];
          return { actions: select(selector, place, "key"), key: keyParts(key, place), place };
        });
  return changes.filter(({ key, place }) => {
    if (key.length === length) return true;
    if (length === 0) report.error(place, "this record has no key", { hint: "list the actions: changed_by: [a, b]" });
    else {
      const wanted = length === 1 ? "the key" : `a list of the ${length} parts of the key`;
      const example =
        length === 1 ? "{cancel: args.order_id}" : "{book: [args.room, args.day]}, with no quotes around the list";
      report.error(place, `expected ${wanted} that the action changes`, { hint: `as in ${example}` });
    }
    return false;
  });
}
