// What the author wrote, for people to read. It decides nothing and is outside the policy's hash.
// An IR that 0.1.0 built has none of it.

/** `file` is relative to the root manifest's folder, so that a build does not depend on where it ran. */
export interface Source {
  readonly file: string;
  readonly line: number;
}

/** The key of a declaration that a guard of the schema enforces. */
export type SchemaKeyword = "required" | "type" | "min" | "max" | "enum" | "pattern" | "extra_fields";

/** A condition in the manifest's terms. */
export interface Written {
  /** The author's own text, cut short if very long, or plain words for a built-in gate. It may have several lines. */
  readonly text: string;
  /** Where the author's text starts. */
  readonly span?: Source & { readonly column: number };
  /** On a guard of the schema. `path` leads from `args` or `context` to the value, with null for a list's items. */
  readonly schema?: {
    readonly of: "args" | "context";
    readonly path: readonly (string | null)[];
    readonly keyword: SchemaKeyword;
  };
  /** On the guard that denies a request without the time. It comes before each guard that reads the time. */
  readonly needsClock?: true;
}

/** An entry of `budgets`: the most that it allows, of a counter's calls or of the session's tokens or seconds. */
export interface SessionCap {
  readonly rule: string;
  readonly limit: number;
  readonly unit: "calls" | "tokens" | "seconds";
  readonly counter?: string;
}
