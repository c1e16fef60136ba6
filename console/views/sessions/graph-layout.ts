import { Graph, layout } from "@dagrejs/dagre";
import { groupBy } from "../../../ir/maps.js";
import type { Schemas } from "../../api/client.js";

type Provenance = Schemas["Graph"];
type Node = Provenance["nodes"][number];
type Point = { readonly x: number; readonly y: number };

/** All the arguments that went from one node to another. */
interface Flow {
  readonly from: Node;
  readonly to: Node;
  readonly paths: string[];
  readonly trusted: boolean;
}

export interface Drawing {
  readonly width: number;
  readonly height: number;
  /** Each with its top left corner. */
  readonly nodes: readonly (Node & Point)[];
  /** Each with its line, and the middle of its label. */
  readonly flows: readonly (Flow & Point & { readonly label: string; readonly line: string })[];
}

export const NODE = { width: 176, height: 48 };
const LETTER_WIDTH = 6.7;

export function flowsOf({ nodes, edges }: Provenance): Flow[] {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  return [...groupBy(edges, ({ from, to }) => from + to).values()].map((alike) => {
    const { from, to, trusted } = alike[0];
    return { from: byId.get(from) as Node, to: byId.get(to) as Node, paths: alike.map(({ path }) => path), trusted };
  });
}

/** Level at each point, and curved between them. */
function lineThrough(points: readonly Point[]): string {
  const parts = points.map(({ x, y }, index) => {
    const last = points[index - 1];
    return last ? `C${(last.x + x) / 2} ${last.y} ${(last.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
  });
  return parts.join("");
}

export function draw(given: readonly Flow[]): Drawing {
  const flows = given.toSorted((one, other) => other.to.id.localeCompare(one.to.id));
  const nodes = [...new Set(flows.flatMap(({ from, to }) => [from, to]))];
  const labelOf = ({ paths: [first = "", ...rest] }: Flow): string =>
    (first.length > 20 ? `${first.slice(0, 19)}…` : first) + (rest.length > 0 ? ` +${rest.length}` : "");
  const graph = new Graph();
  graph.setGraph({ rankdir: "LR", nodesep: 14, edgesep: 10, ranksep: 44, marginx: 20, marginy: 20 });
  for (const { id } of nodes) graph.setNode(id, { ...NODE });
  for (const flow of flows) {
    graph.setEdge(flow.from.id, flow.to.id, { width: labelOf(flow).length * LETTER_WIDTH, height: 16, labelpos: "c" });
  }
  layout(graph);
  const side = ({ id }: Node, sign: number): Point => ({
    x: graph.node(id).x + (sign * NODE.width) / 2,
    y: graph.node(id).y,
  });
  return {
    width: graph.graph().width,
    height: graph.graph().height,
    nodes: nodes.map((node) => ({ ...node, x: side(node, -1).x, y: side(node, -1).y - NODE.height / 2 })),
    flows: flows.map((flow) => {
      const { points, x, y } = graph.edge(flow.from.id, flow.to.id);
      const line = lineThrough([side(flow.from, 1), ...points.slice(1, -1), side(flow.to, -1)]);
      return { ...flow, x, y, label: labelOf(flow), line };
    }),
  };
}
