import { isDict } from "../../ir/data.js";
import { sha256 } from "../../runtime/digest.js";
import type { ListedTool } from "./tool-list.js";

const PARTS = ["description", "schema"] as const;

/** Servers list keys and required names in no fixed order. */
function inOrder(key: string, value: unknown): unknown {
  if (key === "required" && Array.isArray(value)) return value.toSorted();
  return isDict(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

/** Stands for all that a tool tells the model, in two halves: its description, and its schemas. */
export function toolDigest({ description = "", schema, outputSchema }: ListedTool): string {
  return [description, [schema, outputSchema]]
    .map((part) => sha256(JSON.stringify(part, inOrder)).slice(0, 32))
    .join("-");
}

export function changedParts(tool: ListedTool, digest: string): (typeof PARTS)[number][] {
  const [now, before] = [toolDigest(tool).split("-"), digest.split("-")];
  return PARTS.filter((_, index) => now[index] !== before[index]);
}
