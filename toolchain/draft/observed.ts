import { type Dict, isDict, isNumber } from "../../ir/data.js";
import type { Scalar } from "../../ir/expression.js";
import { FORMATS, type Format, isPlainCommand } from "./formats.js";
import { isCommonWord, isPlainWord, namesCommand, namesSecret } from "./names.js";

const MAX_DISTINCT = 64;
const MAX_FIELDS = 256;
const MAX_DEPTH = 4;
/** A value that came in fewer episodes may be one customer's. */
const MIN_EPISODES = 3;

/** The circumstances of one call. */
export interface CallContext {
  readonly context?: Dict;
  /** The number of its episode. */
  readonly episode: number;
}

/** Distinct values that are safe to copy. */
class DistinctValues<Value> {
  /** With the first few episodes that each came in. */
  readonly known = new Map<Value, Set<number>>();
  /** None was left out, for being unsafe or one too many. */
  isWhole = true;

  add(value: Value, isSafe: boolean, episode: number): void {
    if (isSafe && this.known.size < MAX_DISTINCT && !this.known.has(value)) this.known.set(value, new Set());
    const episodes = this.known.get(value);
    if (!episodes) this.isWhole = false;
    else if (episodes.size < MIN_EPISODES) episodes.add(episode);
  }

  sorted(): Value[] {
    return [...this.known.keys()].sort((left, right) => (left < right ? -1 : 1));
  }

  common(): Value[] {
    return this.sorted().filter((value) => this.known.get(value)?.size === MIN_EPISODES);
  }
}

type JsonKind = "str" | "float" | "bool" | "list" | "dict" | "any";

function jsonKindOf(value: unknown): JsonKind {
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
  readonly values = new DistinctValues<Scalar>();
  /** The formats that every string had. */
  readonly formats = new Map<Format, DistinctValues<string>>(FORMATS.map((format) => [format, new DistinctValues()]));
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

  add(value: unknown, occasion: CallContext): void {
    const kind = this.depth > MAX_DEPTH ? "any" : jsonKindOf(value);
    this.count++;
    this.kind = (this.kind ?? kind) === kind ? kind : "any";
    if (this.kind === "dict") this.#addFields(value as Dict, occasion);
    else if (this.kind === "list") {
      for (const item of value as unknown[]) {
        this.items ??= new Observed(this.name, this);
        this.items.add(item, occasion);
      }
    } else if (this.kind === "str") this.#addString(value as string, occasion);
    if (kind !== "float") return;
    this.least = Math.min(this.least, value as number);
    this.most = Math.max(this.most, value as number);
  }

  #addFields(dict: Dict, occasion: CallContext): void {
    for (const [name, value] of Object.entries(dict)) {
      if (value == null) continue;
      const isName =
        this.depth === 0 ? /^[^\p{C}\ufffd]{1,64}$/u.test(name) : /^[A-Za-z_-]+\d?$/.test(name) && isPlainWord(name);
      if (!this.fields.has(name) && isName && this.fields.size < MAX_FIELDS)
        this.fields.set(name, new Observed(name, this));
      this.fields.get(name)?.add(value, occasion);
      this.hasOtherFields ||= !this.fields.has(name);
    }
  }

  #addString(text: string, { context, episode }: CallContext): void {
    for (const [format, known] of this.formats) {
      const bounds = format.boundsOf(text, this.name, context);
      if (!bounds) this.formats.delete(format);
      const isSafe = (bound: string): boolean =>
        isPlainWord(bound) && (format.noun !== "places" || !/\d\d|@/.test(bound));
      for (const bound of bounds ?? []) known.add(bound, !this.isSecret && isSafe(bound), episode);
    }
    const isPlain = namesCommand(this.name) ? isPlainCommand(text) : isCommonWord(text, this.name);
    this.values.add(text, isPlain && !this.isSecret, episode);
  }

  get format(): Format | undefined {
    return this.kind === "str" ? this.formats.keys().next().value : undefined;
  }
}
