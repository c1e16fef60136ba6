import type { Path } from "../compiler/document/manifest.js";
import type { ManifestDocument } from "../compiler/document/schema.js";

/** An entry of `budgets`, under the id that a decision names it by. */
export interface Cap {
  readonly id: string;
  readonly path: Path;
  readonly limit: number;
}

export function capsOf({ budgets: { custom = [], ...named } = {} }: ManifestDocument): Cap[] {
  return [
    ...Object.entries(named).map(([id, limit]) => ({ id, path: ["budgets", id], limit })),
    ...custom.map(({ tool, max_calls: limit }, index) => ({
      id: `max_calls:${tool}`,
      path: ["budgets", "custom", index, "max_calls"],
      limit,
    })),
  ];
}
