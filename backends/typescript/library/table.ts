import { type Dict, isClosed, isKind, member } from "../../../ir/data.js";
import type { Decision } from "../../../ir/decision.js";
import type { Kind } from "../../../ir/expression.js";
import { getOrInsert } from "../../../ir/maps.js";
import type { ParamTest } from "../../param-guards.js";
import type { Call } from "./call.js";
import { isOwnKey } from "./values.js";

type Condition = (call: Call) => boolean;

/** A guard. */
type Row = readonly [decision: Decision, when: Condition] | readonly [decision: Decision, ...ParamTest];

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

/** A tool's guards: the first row that applies decides, and `otherwise` if none does. */
export class Table {
  /**
   * Name, kind and 1 if required, for each param; then condition and decision, for each other row. One flat array takes
   * the fewest cache lines. It is made when the tool is first called.
   */
  private packed: readonly unknown[] | undefined = undefined;
  private paramsEnd = 0;
  private required = 0;
  private isClosed = false;
  private rows: readonly Row[] = [];

  /** A param has at most one row of each sort. There is at most one `undeclared` row, and it lists them all. */
  constructor(
    private readonly makeRows: () => readonly Row[],
    private readonly otherwise: Decision,
  ) {}

  decide(call: Call): Decision {
    this.packed ??= this.pack();
    const { packed } = this;
    if (!this.fits(call.args as Dict, packed))
      return this.rows.find((row) => applies(row, call))?.[0] ?? this.otherwise;
    for (let index = this.paramsEnd; index < packed.length; index += 2) {
      const condition = packed[index] as Condition;
      if (condition(call)) return packed[index + 1] as Decision;
    }
    return this.otherwise;
  }

  /** Whether none of the rows on params applies. */
  private fits(args: Dict, packed: readonly unknown[]): boolean {
    const end = this.paramsEnd;
    let required = 0;
    for (const key in args) {
      const value = args[key];
      if (!isOwnKey(args, key) || value == null) continue;
      let slot = 0;
      while (slot < end && packed[slot] !== key) slot += 3;
      if (slot < end) {
        const kind = packed[slot + 1] as Kind | undefined;
        if (kind !== undefined && !isKind(value, kind)) return false;
        required += packed[slot + 2] as number;
      } else if (this.isClosed) return false;
    }
    return required === this.required;
  }

  private pack(): unknown[] {
    const params = new Map<string, [name: string, kind: Kind | undefined, required: number]>();
    const param = (name: string): [string, Kind | undefined, number] =>
      getOrInsert(params, name, () => [name, undefined, 0]);
    const others: unknown[] = [];
    this.rows = this.makeRows();
    for (const row of this.rows) {
      if (row[1] === "undeclared") row[2].forEach(param);
      else if (row[1] === "mistyped") param(row[2])[1] = row[3];
      else if (row[1] === "missing") param(row[2])[2] = 1;
      else others.push(row[1], row[0]);
    }
    this.paramsEnd = params.size * 3;
    this.required = this.rows.filter((row) => row[1] === "missing").length;
    this.isClosed = this.rows.some((row) => row[1] === "undeclared");
    return [...params.values()].flat().concat(others as never[]);
  }
}
