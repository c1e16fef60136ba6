import type { Verdict } from "../../ir/decision.js";
import type { HistoryEvent } from "./events.js";

export interface GraphNode {
  /** That of its event. */
  readonly id: string;
  /** A `call` stands for its output too. */
  readonly kind: "user" | "context" | "call" | "taint";
  readonly session: string;
  /** The start of the user's words, the tool or the channel. */
  readonly label: string;
  readonly step?: number;
  readonly verdict?: Verdict;
  /** The channels with which it tainted the session. */
  readonly tainted?: readonly string[];
}

/** The argument `path` of the call `to` stood in the words or the output of `from`. */
export interface GraphEdge {
  readonly from: string;
  readonly to: string;
  readonly path: string;
  readonly trusted: boolean;
}

export interface ProvenanceGraph {
  readonly nodes: GraphNode[];
  readonly edges: GraphEdge[];
}

const LABEL_LENGTH = 120;

function valueAt(args: unknown, path: string): unknown {
  return path
    .split(/[.[\]]+/)
    .filter(Boolean)
    .reduce((value, key) => (value as Record<string, unknown>)?.[key], args);
}

/** `events` are a session's, oldest first. */
export async function graphOf(events: AsyncIterable<HistoryEvent>): Promise<ProvenanceGraph> {
  const { nodes, edges }: ProvenanceGraph = { nodes: [], edges: [] };
  const turns: { readonly id: string; readonly text: string }[] = [];
  const [steps, channels] = [new Map<string, string>(), new Map<string | undefined, string>()];
  let context: string | undefined;
  for await (const event of events) {
    const { id, session, tainted } = event;
    if (event.kind === "user") {
      nodes.push({ id, kind: "user", session, label: event.text.slice(0, LABEL_LENGTH).toWellFormed() });
      turns.push({ id, text: event.text.toLowerCase() });
    } else if ((event.kind === "open" || event.kind === "context") && event.context) {
      nodes.push({ id, kind: "context", session, label: "context" });
      context = id;
    } else if (event.kind === "taint") {
      nodes.push({ id, kind: "taint", session, label: event.channel, tainted });
      channels.set(event.channel, id);
    } else if (event.kind === "call") {
      nodes.push({ id, kind: "call", session, label: event.tool, step: event.step, verdict: event.verdict, tainted });
      for (const origin of event.origins ?? []) {
        let from: string | undefined;
        if (origin.from === "user") {
          const value = String(valueAt(event.args, origin.path)).toLowerCase();
          from = (turns.findLast(({ text }) => text.includes(value)) ?? turns.at(-1))?.id;
        } else if (origin.from === "context") from = context;
        else if (origin.from === "output")
          from = steps.get(`${origin.step} ${origin.tool}`) ?? channels.get(origin.channel);
        if (from) edges.push({ from, to: id, path: origin.path, trusted: origin.trusted });
      }
      if (event.step) steps.set(`${event.step} ${event.tool}`, id);
    }
  }
  return { nodes, edges };
}
