import type { FullDeclarationDocument } from "../../compiler/document/declaration.js";
import { roundedUp } from "../cost/rounding.js";
import { listOf } from "./formats.js";
import { namesAmount, namesDestination, namesIdentifier, namesText } from "./names.js";
import type { Observed } from "./observed.js";

const MAX_ENUM_SIZE = 8;
/** How often each value must have come, on average, before the set counts as closed. */
const MIN_REPEATS = 3;

/** Where a value lies, in the terms of a condition. */
interface ParamPosition {
  readonly subject: string;
  /** For the ids of rules and the names of kinds. */
  readonly label: string;
  /** Turns a test of `subject` into one of the whole call. */
  readonly enclose: (test: string) => string;
}

export interface Bound {
  readonly label: string;
  readonly noun: string;
  readonly condition: string;
}

export function memberOf(subject: string, name: string): string {
  const isPlain = /^[A-Za-z_]\w*$/.test(name) && !["in", "true", "false", "null"].includes(name);
  return isPlain ? `${subject}.${name}` : subject + listOf([name]);
}

function isFreeText({ kind, format, hasSpaces, name, isSecret }: Observed): boolean {
  return kind === "str" && !format && !isSecret && (hasSpaces || namesText(name));
}

function isQuantity({ kind, name, isSecret }: Observed): boolean {
  return kind === "float" && !isSecret && !namesIdentifier(name);
}

/** Whether every call holds something that says what it acts on, and so has to be vouched for. */
function hasTarget(observed: Observed): boolean {
  if (observed.items) return hasTarget(observed.items);
  if (observed.kind !== "dict") return observed.kind !== "bool" && !isFreeText(observed) && !isQuantity(observed);
  return [...observed.fields.values()].some((field) => field.count === observed.count && hasTarget(field));
}

function constraintsOf(observed: Observed): Partial<FullDeclarationDocument> {
  const { name, least, most, values, count, format } = observed;
  if (isQuantity(observed))
    return { min: Math.min(0, least), max: most > 0 ? Math.min(Number(roundedUp(most)), 2 ** 53) : 0 };
  const { size } = values.known;
  const hasSettled = size <= MAX_ENUM_SIZE && count >= MIN_REPEATS * size && !namesIdentifier(name);
  return values.isWhole && size > 0 && !format && (hasSettled || namesDestination(name))
    ? { enum: values.sorted() }
    : {};
}

/** The params of one tool, with the rules and kinds that they need. */
export class Declarer {
  readonly params: Record<string, FullDeclarationDocument>;
  readonly bounds: Bound[] = [];
  /** The labels of params whose values could not be listed. */
  readonly unbounded: string[] = [];
  readonly #quantitiesAreFree: boolean;

  /** With `addKind`, what the traces did after a read is vouched for. It gives the name of the new kind. */
  constructor(
    args: Observed,
    private readonly addKind?: (label: string, condition: string) => string,
  ) {
    this.#quantitiesAreFree = hasTarget(args);
    this.params = this.#fields(args, { subject: "args", label: args.name, enclose: (test) => test });
  }

  #fields(dict: Observed, { subject, label, enclose }: ParamPosition): Record<string, FullDeclarationDocument> {
    const entries = [...dict.fields].map(([name, field]) => {
      const required = field.count === dict.count;
      const member = memberOf(subject, name);
      const declaration = this.#declare(field, {
        subject: member,
        label: `${label}-${name}`,
        enclose: (test) => enclose(required || field.kind === "list" ? test : `!has(${member}) || (${test})`),
      });
      const { type, ...rest } = declaration;
      return [name, required ? { type, required, ...rest } : declaration];
    });
    return Object.fromEntries(entries);
  }

  #declare(observed: Observed, place: ParamPosition): FullDeclarationDocument {
    const { kind = "any", items, format } = observed;
    if (kind === "any" || (kind === "list" && !items)) return { type: kind };
    if (kind === "dict") {
      const fields = this.#fields(observed, place);
      return observed.hasOtherFields ? { type: kind, fields, extra_fields: "allow" } : { type: kind, fields };
    }
    if (items) {
      const subject = `item${observed.depth > 1 ? observed.depth : ""}`;
      const enclose = (test: string): string => place.enclose(`${place.subject}.all(${subject}, ${test})`);
      return { type: "list", items: this.#declare(items, { subject, label: place.label, enclose }) };
    }
    const bounds = format && observed.formats.get(format);
    if (format && bounds) {
      const condition = place.enclose(format.condition(place.subject, bounds.sorted()));
      if (bounds.isWhole && bounds.known.size > 0)
        this.bounds.push({ label: place.label, noun: format.noun, condition });
      else this.unbounded.push(place.subject);
    }
    const isWhole = kind === "float" && !observed.hasFraction && !namesAmount(observed.name);
    const type = format?.type ?? (isWhole ? "int" : kind);
    return { type, ...constraintsOf(observed), ...this.#vouching(observed, place.label) };
  }

  #vouching(observed: Observed, label: string): Partial<FullDeclarationDocument> {
    if (!this.addKind) return {};
    if (isFreeText(observed) || (isQuantity(observed) && this.#quantitiesAreFree)) return { source: "any" };
    const values = observed.unvouched.sorted();
    if (values.length === 0 || observed.unvouched.isFull) return {};
    const voucher = observed.format?.voucher;
    return {
      kind: this.addKind(label, voucher ? voucher.condition(values.map(String)) : `value in ${listOf(values)}`),
    };
  }
}
