import { type Dict, isDict, isNumber } from "../../ir/data.js";
import type { Scalar } from "../../ir/expression.js";
import { FORMATS, type Format, isPlainCommand } from "./formats.js";
import { isPlainWord, namesCommand, namesSecret, namesText } from "./names.js";

const MAX_DISTINCT = 64;
const MAX_FIELDS = 256;
const MAX_DEPTH = 4;

/** The circumstances of one call. */
export interface Occasion {
  readonly context?: Dict;
  /** The words of the prompt and the context. Null before anything was read, when no value needs vouching. */
  readonly vouched: ReadonlySet<string> | null;
}

/** Distinct values that are safe to copy. */
export class Values<Value> {
  readonly known = new Set<Value>();
  /** None was left out, for being unsafe or one too many. */
  isWhole = true;

  add(value: Value, isSafe: boolean): void {
    if (this.known.has(value)) return;
    if (isSafe && this.known.size < MAX_DISTINCT) this.known.add(value);
    else this.isWhole = false;
  }

  get isFull(): boolean {
    return this.known.size === MAX_DISTINCT && !this.isWhole;
  }

  sorted(): Value[] {
    return [...this.known].sort((left, right) => (left < right ? -1 : 1));
  }
}

type JsonKind = "str" | "float" | "bool" | "list" | "dict" | "any";

function kindOf(value: unknown): JsonKind {
  if (typeof value === "string") return "str";
  if (typeof value === "boolean") return "bool";
  return isNumber(value) ? "float" : Array.isArray(value) ? "list" : isDict(value) ? "dict" : "any";
}

/** What stood at one place in a tool's arguments, in memory that does not grow with the number of calls. */
export class Observed {
  count = 0;
  kind: JsonKind | undefined;
  least = Number.POSITIVE_INFINITY;
  most = Number.NEGATIVE_INFINITY;
  hasFraction = false;
  hasSpaces = false;
  readonly values = new Values<Scalar>();
  /** The values, or for a URL the hosts, that were used after a read and that nothing vouched for. */
  readonly unvouched = new Values<Scalar>();
  /** The formats that every string had. */
  readonly formats = new Map<Format, Values<string>>(FORMATS.map((format) => [format, new Values()]));
  items: Observed | undefined;
  readonly fields = new Map<string, Observed>();
  /** Some key looked like data rather than the name of a field. */
  hasOtherFields = false;
  readonly isSecret: boolean;

  constructor(
    readonly name: string,
    readonly parent?: Observed,
    readonly depth: number = parent ? parent.depth + 1 : 0,
  ) {
    this.isSecret = namesSecret(name) || parent?.isSecret === true;
  }

  add(value: unknown, occasion: Occasion): void {
    const kind = this.depth > MAX_DEPTH ? "any" : kindOf(value);
    this.count++;
    this.kind = (this.kind ?? kind) === kind ? kind : "any";
    if (this.kind === "dict") this.#addFields(value as Dict, occasion);
    else if (this.kind === "list") {
      for (const item of value as unknown[]) {
        this.items ??= new Observed(this.name, this);
        this.items.add(item, occasion);
      }
    } else if (this.kind === "str") this.#addString(value as string, occasion);
    else if (this.kind !== "any") this.#addScalar(value as number | boolean, occasion);
  }

  #addFields(dict: Dict, occasion: Occasion): void {
    for (const [name, value] of Object.entries(dict)) {
      if (value == null) continue;
      const isName =
        this.depth === 0 ? /^[^\p{C}\ufffd]{1,64}$/u.test(name) : /^[\w-]+$/.test(name) && isPlainWord(name);
      if (!this.fields.has(name) && isName && this.fields.size < MAX_FIELDS)
        this.fields.set(name, new Observed(name, this));
      this.fields.get(name)?.add(value, occasion);
      this.hasOtherFields ||= !this.fields.has(name);
    }
  }

  #addScalar(value: number | boolean, { vouched }: Occasion): void {
    if (typeof value === "number") {
      this.least = Math.min(this.least, value);
      this.most = Math.max(this.most, value);
      this.hasFraction ||= !Number.isInteger(value);
    }
    if (vouched?.has(String(value)) === false) this.unvouched.add(value, !this.isSecret && isPlainWord(String(value)));
  }

  #addString(text: string, { context, vouched }: Occasion): void {
    for (const [format, known] of this.formats) {
      const bounds = format.boundsOf(text, this.name, context);
      if (!bounds) this.formats.delete(format);
      for (const bound of bounds ?? []) known.add(bound, !this.isSecret && isPlainWord(bound));
    }
    this.hasSpaces ||= /\s/.test(text);
    const isPlain = namesCommand(this.name) ? isPlainCommand(text) : !namesText(this.name) && isPlainWord(text);
    this.values.add(text, isPlain && !this.isSecret);
    if (vouched?.has(text) !== false) return;
    const key = this.format?.voucher?.keyOf(text, context);
    this.unvouched.add(key ?? text, !this.isSecret && (key ? isPlainWord(key) : isPlain));
  }

  get format(): Format | undefined {
    return this.kind === "str" ? this.formats.keys().next().value : undefined;
  }
}
