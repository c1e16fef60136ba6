import type { EntityJson, TypeAndId } from "@cedar-policy/cedar-wasm/nodejs";
import { type Edge, reaches } from "../../ir/graph.js";
import { groupBy } from "../../ir/maps.js";
import { type GraphRoute, NODE_TYPE } from "./attributes.js";
import { escapedName } from "./views.js";

/** Cedar stores every node's ancestors, which is quadratic in a long chain. */
const MOST_EDGES = 128;

/** Nodes are named after their attribute, so that the graphs of one request stay apart. */
export function nodeId(attribute: string, node: string): string {
  return `${attribute} ${escapedName(node)}`;
}

export function nodeUid(attribute: string, node: string): TypeAndId {
  return { type: NODE_TYPE, id: nodeId(attribute, node) };
}

function fitsHierarchy(edges: readonly Edge[]): boolean {
  if (edges.length > MOST_EDGES) return false;
  if (edges.some((edge) => typeof edge.from !== "string" || typeof edge.to !== "string")) return false;
  return !edges.some((edge) => reaches(edges, edge.to, edge.from));
}

/**
 * The edges as an entity hierarchy, for `in` to search. Cedar refuses a cycle, so a graph that has one, or is too
 * large, is first reduced to the one edge that is asked about.
 */
export function hierarchyOf(attribute: string, [from, to]: GraphRoute, edges: readonly Edge[]): EntityJson[] {
  const kept = fitsHierarchy(edges) ? edges : from !== to && reaches(edges, from, to) ? [{ from, to }] : [];
  return [...groupBy(kept, (edge) => edge.from)].map(([node, leaving]) => ({
    uid: nodeUid(attribute, node),
    attrs: {},
    parents: leaving.map((edge) => nodeUid(attribute, edge.to)),
  }));
}
