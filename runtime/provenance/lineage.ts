import { channelNode, VALUE_NODE } from "../../ir/action.js";
import type { Scalar } from "../../ir/expression.js";
import type { Edge } from "../../ir/graph.js";
import type { State } from "../state.js";
import type { Leaf } from "./arguments.js";
import type { CallProvenance } from "./call.js";
import type { Interests } from "./interests.js";
import { LINEAGE_NODES, noteBound, OUTPUT_TOKENS, RecordingGap } from "./limits.js";
import { Corpus } from "./storage/corpus.js";
import type { Fingerprint } from "./storage/fingerprint.js";
import { PROVENANCE_PREFIX } from "./storage/keys.js";
import type { Memory } from "./storage/memory.js";
import { wordsOf } from "./text/words.js";

// The graph behind `derivesFrom`. Calls that lead to the same channels share the node of the first of them, so a chain
// of any length stays a small graph, and no answer changes. Channels go by the names of their nodes.

type LineageNode = {
  readonly channel: string;
  /** Earlier nodes, by index. */
  readonly parents: readonly number[];
  /** The channels that it leads to, of those that the policy asks about, in order. */
  readonly reaches: readonly string[];
};

export interface Derivation {
  readonly starts: { readonly value: Scalar; readonly node: string }[];
  readonly edges: Edge[];
}

const NODES_KEY = `${PROVENANCE_PREFIX}lineage`;
const corpora: Corpus[] = [];

function nodesIn(state: State): readonly LineageNode[] {
  return (state.get(NODES_KEY) as readonly LineageNode[] | undefined) ?? [];
}

function corpusOf(node: number): Corpus {
  corpora[node] ??= new Corpus(`lineage${node}`);
  return corpora[node];
}

function nodesHolding(memory: Memory, nodes: readonly LineageNode[], text: string): number[] {
  const words = nodes.length > 0 ? wordsOf(memory.seed, text) : [];
  return [...nodes.keys()].filter((node) => corpusOf(node).contains(memory, words));
}

/** An argument derives from an output in which it stands, or in which an address or a link inside it does. */
export function parentsOf(memory: Memory, leaves: readonly Leaf[]): number[] {
  const nodes = nodesIn(memory.state);
  if (nodes.length === 0) return [];
  const texts = leaves.flatMap(({ value, isKey }) => {
    if (typeof value === "boolean" || (isKey && /^\w+$/.test(value as string))) return [];
    const text = String(value);
    return /\s/.test(text) ? [text, ...text.split(/\s+/).filter((word) => /\w@\w|\w\w\.[a-z]{2}/i.test(word))] : text;
  });
  return [...new Set(texts.flatMap((text) => nodesHolding(memory, nodes, text)))];
}

/** `words` is read only if the policy could ask about this output. */
export function noteLineage(
  memory: Memory,
  { channels }: Interests,
  ticket: CallProvenance,
  channel: string,
  words: () => readonly Fingerprint[],
): void {
  const { state } = memory;
  const own = channelNode(channel);
  if (!channels.has(own)) new RecordingGap(own).open(state);
  if (!channels.has(own) && ticket.parents.length === 0) return;

  const nodes = nodesIn(state);
  const inherited = ticket.parents.flatMap((parent) => nodes[parent]?.reaches ?? []);
  const reaches = [...new Set(channels.has(own) ? [own, ...inherited] : inherited)].sort();
  const same = nodes.findIndex((node) => JSON.stringify(node.reaches) === JSON.stringify(reaches));
  const index = same < 0 ? nodes.length : same;
  const others = nodes.reduce((sum, _, node) => (node === index ? sum : sum + corpusOf(node).length(state)), 0);
  if (index >= LINEAGE_NODES || !corpusOf(index).add(memory, words(), OUTPUT_TOKENS - others)) {
    for (const lost of reaches) new RecordingGap(lost).open(state);
    noteBound(state, "lineage");
  } else if (same < 0) {
    state.set(NODES_KEY, [...nodes, { channel: own, parents: ticket.parents, reaches }]);
  }
}

/**
 * Every value derives from an untrusted channel of which some output went unrecorded. For any other such channel
 * neither answer is safe, so there is none, and the call is denied.
 */
export function derivationOf(memory: Memory, interests: Interests, values: readonly Scalar[]): Derivation | undefined {
  const lost = [...interests.channels].filter(([channel]) => new RecordingGap(channel).isOpen(memory.state));
  if (lost.some(([, isUntrusted]) => !isUntrusted)) return undefined;

  const nodes = nodesIn(memory.state);
  const { starts, edges }: Derivation = { starts: [], edges: [] };
  const reached = new Set<number>();
  for (const value of values) {
    const node = `${VALUE_NODE}:${starts.length}`;
    starts.push({ value, node });
    edges.push({ from: VALUE_NODE, to: node });
    for (const [channel] of lost) edges.push({ from: node, to: channel });
    for (const call of nodesHolding(memory, nodes, String(value))) {
      edges.push({ from: node, to: `call:${call}` });
      reached.add(call);
    }
  }
  for (const call of reached) {
    const { channel, parents, reaches } = nodes[call] as LineageNode;
    if (reaches.includes(channel)) edges.push({ from: `call:${call}`, to: channel });
    for (const parent of parents) {
      edges.push({ from: `call:${call}`, to: `call:${parent}` });
      reached.add(parent);
    }
  }
  return { starts, edges };
}
