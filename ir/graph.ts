export interface Edge {
  readonly from: string;
  readonly to: string;
}

export function reaches(edges: readonly Edge[], from: string, to: string): boolean {
  const successors = new Map<string, string[]>();
  for (const edge of edges) {
    const known = successors.get(edge.from);
    if (known) known.push(edge.to);
    else successors.set(edge.from, [edge.to]);
  }
  const reached = new Set([from]);
  for (const node of reached) for (const next of successors.get(node) ?? []) reached.add(next);
  return reached.has(to);
}
