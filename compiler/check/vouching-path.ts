import type { Declaration, Vouching } from "../../ir/action.js";
import { isFieldPattern, isWellFormedPattern } from "../../ir/field-pattern.js";
import { quote } from "../../ir/print.js";
import { didYouMean } from "../diagnostics/suggest.js";
import type { Path } from "../document/manifest.js";
import type { WorldAction } from "./actions.js";
import { kindOf } from "./declarations.js";
import type { Reporter } from "./reporter.js";

type FieldTake = Extract<Vouching["take"], "value" | "keys" | "links" | "assigned">;

/** The kinds of value from which each `take` gets nothing. */
const BARREN: Readonly<Record<FieldTake, readonly unknown[]>> = {
  value: ["dict", "list"],
  assigned: ["dict", "list"],
  keys: ["string", "number", "int", "bool", "list"],
  links: ["number", "int", "bool"],
};

/** Reports a vouching field that the output's declared `fields` cannot hold, since it would vouch for nothing. */
export function checkVouchingPath(
  { field, take }: { readonly field: string; readonly take: FieldTake },
  fields: readonly Declaration[],
  path: Path,
  report: Reporter,
): void {
  const refuse = (why: string, hint?: string): void =>
    report.error(path, `${quote(field)} can vouch for nothing: ${why}`, { hint });

  function follow(rest: string, holder: Pick<Declaration, "name" | "fields" | "values" | "open">): void {
    const declared = holder.fields ?? [];
    const named = (name: string | undefined): Declaration | undefined => declared.find((each) => each.name === name);
    const [first = "", ...others] = rest.split(".");
    const found = named(rest) ?? named(first) ?? (holder.values && { ...holder.values, name: first });
    if (!found) {
      const hint = didYouMean(first, declared);
      if (!holder.open) refuse(`${quote(holder.name)} has no field ${quote(first)}`, hint);
      // An output need declare only the fields that a `when` reads.
      else if (hint || (declared !== fields && declared.length > 0))
        report.warn(path, `no field ${quote(first)} is declared`, { hint });
      return;
    }
    const item = found.type === "list" ? found.items : found;
    const kind = item && kindOf(item.type);
    if (!item || !kind) return;
    if (found.name !== rest) {
      if (kind === "dict") follow(others.join("."), item);
      else refuse(`${quote(first)} holds a ${item.type}, which has no fields`);
    } else if (BARREN[take].includes(kind)) {
      refuse(
        `\`take: ${take}\` gets nothing from a ${item.type}`,
        kind === "dict" ? "name one of its fields, or write `take: keys`" : undefined,
      );
    }
  }

  if (field === ".") return;
  const isDeclared = (name: string | undefined): boolean => fields.some((each) => each.name === name);
  const steps = field.split(".");
  if (!isDeclared(field) && isFieldPattern(field) && !field.includes("[")) {
    if (!isWellFormedPattern(field))
      refuse("this is no pattern", "write names in lower case, and `**` only at the start, as in **.{id,*_id}");
  } else if (!isDeclared(field) && steps.some((step) => /^[$*]?$|\[[\d*]*\]$/.test(step))) {
    refuse("a path is names with dots between them", "lists are entered by themselves, as in orders.id");
  } else {
    // `fields` may describe the inner records, which `when` reads as `item`, and say nothing of the way to them.
    const isOfInner = !isDeclared(field) && !isDeclared(steps[0]) && isDeclared(steps.at(-1));
    follow(isOfInner ? (steps.at(-1) as string) : field, { name: "the output", fields, open: true });
  }
}

/** The other values of `take` read a param or the whole output, and no record. */
export function checkWholeTake(
  { field, take, when }: Pick<Vouching, "field" | "take"> & { readonly when: unknown },
  { params }: WorldAction,
  path: Path,
  report: Reporter,
): void {
  if (when !== undefined) report.error([...path, "when"], `\`take: ${take}\` reads no record, so it takes no \`when\``);
  if (take !== "argument") {
    if (field !== ".")
      report.error([...path, "field"], `\`take: ${take}\` reads the whole output`, { hint: 'write "."' });
  } else if (!params.some(({ name }) => name === field)) {
    report.error([...path, "field"], `the action has no param ${quote(field)}`, { hint: didYouMean(field, params) });
  }
  if (take === "site_links" && !params.some(({ type, kind }) => type === "url" || kind === "link")) {
    const hint = "give the page's address the type `url`";
    report.error([...path, "take"], "no param says which site the page is from", { hint });
  }
}
