/** A constant, or anything else that a view gave. Never `undefined`: that reads as null. */
export type Value = unknown;

/** A relation that the host computes when it is asked, so that nothing is copied into the engine. It must be pure. */
export interface HostRelation {
  /**
   * What `run` gives for the values of the `+` columns. A `test` has no other column. The others have one more, the
   * last: a `function` gives its one value, a `generator` an array of all its values.
   */
  readonly kind: "test" | "function" | "generator";
  /** The number of `+` columns. */
  readonly inputs: number;
  readonly run: (...inputs: never[]) => unknown;
  /** `run` takes the input of the query first. Without this, the view is the same for all queries. */
  readonly readsQuery?: true;
  /** Running it again costs less than remembering what it gave. */
  readonly trivial?: true;
  /** Makes of the last `+` column what `run` takes there, such as a compiled pattern. Once, if that is a constant. */
  readonly prepare?: (value: never) => unknown;
}

export type Views = ReadonlyMap<string, HostRelation>;

export function modesOfView({ kind, inputs }: HostRelation): string {
  return "+".repeat(inputs) + (kind === "test" ? "" : "-");
}
