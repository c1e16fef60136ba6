import { Workflow } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import type { Schemas } from "../../api/client.js";
import type { Query } from "../../api/hooks.js";
import { count, Empty, Loaded, sessionAddress, Text, toneOf, visible } from "../../ui/index.js";
import { type Drawing, draw, flowsOf, NODE } from "./graph-layout.js";

const KINDS = { user: "The user", context: "The host", taint: "Untrusted content" };

type Node = Schemas["Graph"]["nodes"][number];

function captionOf({ kind, step, verdict, tainted }: Node): string {
  if (kind !== "call") return KINDS[kind];
  return [`Step ${step ?? "–"}`, verdict !== "allow" && verdict, tainted && "taints"].filter(Boolean).join(" · ");
}

function Lines({ drawing: { width, height, flows } }: { readonly drawing: Drawing }): VNode {
  return (
    <svg width={width} height={height} aria-hidden="true">
      <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
        <path d="M0 0L8 4L0 8z" />
      </marker>
      {flows.map(({ from, to, trusted, line }) => (
        <path key={from.id + to.id} class={trusted ? "flow" : "flow untrusted"} d={line} marker-end="url(#arrow)" />
      ))}
      {flows.map(({ from, to, trusted, label, x, y }) => (
        <text key={from.id + to.id} class={trusted ? undefined : "untrusted"} x={x} y={y}>
          {visible(label)}
        </text>
      ))}
    </svg>
  );
}

function Picture({ id, graph }: { readonly id: string; readonly graph: Schemas["Graph"] }): VNode {
  const flows = useMemo(() => flowsOf(graph), [graph]);
  const drawing = useMemo(() => draw(flows), [flows]);
  const { flows: total = 0 } = graph;
  if (flows.length === 0) {
    return (
      <Empty icon={Workflow} title="No argument is traced yet">
        A line appears when an argument of a call stood in the user's words or in an earlier output.
      </Empty>
    );
  }
  const sourcesOf = (node: Node): string =>
    drawing.flows
      .filter(({ to }) => to.id === node.id)
      .map(({ from, paths, trusted }) => `${paths.join(", ")} from ${trusted ? "" : "untrusted "}${from.label}.`)
      .join(" ");
  return (
    <>
      <p class="row legend muted">
        <span class="key">Trusted source</span>
        <span class="key untrusted">Untrusted source</span>
        {total > flows.length &&
          `${flows.length} of ${count(total)} lines: those into stopped calls, the untrusted, then the latest`}
      </p>
      <div class="graph">
        <div>
          <Lines drawing={drawing} />
          {drawing.nodes.map((node) => (
            <a
              key={node.id}
              href={sessionAddress(id, { at: node.id })}
              class={`node ${node.verdict && node.verdict !== "allow" ? `stopped ${toneOf(node.verdict)}` : ""}`}
              style={{ left: `${node.x}px`, top: `${node.y}px`, width: `${NODE.width}px`, height: `${NODE.height}px` }}
            >
              <small>{captionOf(node)}</small>
              <Text line>{node.label}</Text>
              <span class="for-readers">{visible(sourcesOf(node))}</span>
            </a>
          ))}
        </div>
      </div>
    </>
  );
}

export function Graph({ id, query }: { readonly id: string; readonly query: Query<Schemas["Graph"]> }): VNode {
  // It is not kept up to date while the timeline is shown.
  useEffect(() => void (query.data && query.reload()), []);
  return <Loaded query={query}>{(graph) => <Picture id={id} graph={graph} />}</Loaded>;
}
