import { groupBy } from "./maps.js";

export interface Edge {
  readonly from: string;
  readonly to: string;
}

export function reaches(edges: readonly Edge[], from: string, to: string): boolean {
  const leaving = groupBy(edges, (edge) => edge.from);
  const reached = new Set([from]);
  for (const node of reached) for (const edge of leaving.get(node) ?? []) reached.add(edge.to);
  return reached.has(to);
}
