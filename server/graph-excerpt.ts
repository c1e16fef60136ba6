import { groupBy } from "../ir/maps.js";
import type { GraphEdge, GraphNode, ProvenanceGraph } from "../runtime/history/graph.js";

export interface GraphExcerpt extends ProvenanceGraph {
  /** How many the whole graph has. A flow is all the edges from one node to another. */
  readonly flows?: number;
}

/** The flows into stopped calls, then the untrusted, then the latest. The nodes that tainted always stay. */
export function excerptOf({ nodes, edges }: ProvenanceGraph, most: number): GraphExcerpt {
  const allowed = new Set(nodes.filter(({ verdict }) => verdict === "allow").map(({ id }) => id));
  const weight = ({ to, trusted }: GraphEdge): number => (allowed.has(to) ? 0 : 2) + (trusted ? 0 : 1);
  const flows = [...groupBy(edges, ({ from, to }) => from + to).values()].reverse();
  flows.sort(([one], [other]) => weight(other) - weight(one));
  const kept = flows.slice(0, most).flat();
  const ends = new Set(kept.flatMap(({ from, to }) => [from, to]));
  const isKept = ({ id, tainted }: GraphNode): boolean => ends.has(id) || tainted !== undefined;
  return { nodes: nodes.filter(isKept), edges: kept, flows: flows.length };
}
