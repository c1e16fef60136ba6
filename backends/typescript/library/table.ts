import { type Dict, isClosed, isKind, member } from "../../../ir/data.js";
import type { Decision } from "../../../ir/decision.js";
import type { Kind } from "../../../ir/expression.js";
import type { Call } from "./call.js";

type Condition = (call: Call) => boolean;

/** A guard. The three commonest conditions are data, so that one pass over the arguments can rule them all out. */
type Row =
  | readonly [decision: Decision, when: Condition]
  | readonly [decision: Decision, when: "missing", param: string]
  | readonly [decision: Decision, when: "mistyped", param: string, kind: Kind]
  | readonly [decision: Decision, when: "undeclared", params: readonly string[]];

function applies(row: Row, call: Call): boolean {
  switch (row[1]) {
    case "missing":
      return member(call.args, row[2]) == null;
    case "mistyped": {
      const value = member(call.args, row[2]);
      return value != null && !isKind(value, row[3]);
    }
    case "undeclared":
      return !isClosed(call.args, row[2]);
    default:
      return row[1](call);
  }
}

const { hasOwnProperty: isOwn } = Object.prototype;

class Table {
  readonly #rows: readonly Row[];
  /** Name, kind and 1 if it is required, for each param in turn. One flat array takes the fewest cache lines. */
  readonly #params: (string | number | undefined)[] = [];
  /** Condition and decision, for each of the other rows in turn. */
  readonly #others: (Condition | Decision)[] = [];
  readonly #isClosed: boolean;
  #required = 0;

  /** A param has at most one row of each sort, and a table one `undeclared` row, which lists them all. */
  constructor(rows: readonly Row[]) {
    this.#rows = rows;
    this.#isClosed = rows.some((row) => row[1] === "undeclared");
    const slots = new Map<string, number>();
    const slotOf = (name: string): number => {
      if (!slots.has(name)) slots.set(name, this.#params.push(name, undefined, 0) - 3);
      return slots.get(name) as number;
    };
    for (const row of rows) {
      if (row[1] === "undeclared") row[2].forEach(slotOf);
      else if (row[1] === "mistyped") this.#params[slotOf(row[2]) + 1] = row[3];
      else if (row[1] === "missing") {
        this.#params[slotOf(row[2]) + 2] = 1;
        this.#required++;
      } else this.#others.push(row[1], row[0]);
    }
  }

  decide(call: Call): Decision | undefined {
    if (!this.#fits(call.args as Dict)) return this.#rows.find((row) => applies(row, call))?.[0];
    const others = this.#others;
    for (let index = 0; index < others.length; index += 2) {
      if ((others[index] as Condition)(call)) return others[index + 1] as Decision;
    }
    return undefined;
  }

  #fits(args: Dict): boolean {
    const params = this.#params;
    let required = 0;
    for (const key in args) {
      const value = args[key];
      if (!isOwn.call(args, key) || value == null) continue;
      let slot = 0;
      while (slot < params.length && params[slot] !== key) slot += 3;
      if (slot < params.length) {
        const kind = params[slot + 1] as Kind | undefined;
        if (kind !== undefined && !isKind(value, kind)) return false;
        required += params[slot + 2] as number;
      } else if (this.#isClosed) return false;
    }
    return required === this.#required;
  }
}

/** The first row that applies decides, and `otherwise` if none does. The rows are made when first needed. */
export function firstOf(rows: () => readonly Row[], otherwise: Decision): (call: Call) => Decision {
  let table: Table | undefined;
  return (call) => {
    table ??= new Table(rows());
    return table.decide(call) ?? otherwise;
  };
}
