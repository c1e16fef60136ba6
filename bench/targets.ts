import type { BackendName } from "../backends/names.js";
import type { PeerName } from "./peers/index.js";

/** How many times as fast as the fastest of `peers` a backend should be, or how many times its time it may take. */
interface PeerTarget {
  readonly peers: readonly PeerName[];
  readonly bound: "atLeast" | "atMost";
  readonly target: number;
}

/** `growth` is the most that the time at the largest size may be, as a multiple of that at the smallest. */
export const TARGETS: Readonly<Record<BackendName, { against: readonly PeerTarget[]; growth: number }>> = {
  typescript: {
    against: [
      { peers: ["plain functions", "plain table"], bound: "atMost", target: 1.5 },
      { peers: ["json-logic-engine"], bound: "atLeast", target: 3 },
      { peers: ["CASL"], bound: "atLeast", target: 20 },
      { peers: ["cel-js"], bound: "atLeast", target: 20 },
    ],
    growth: 3,
  },
  datalog: { against: [{ peers: ["CASL"], bound: "atLeast", target: 2 }], growth: 2 },
  rego: { against: [{ peers: ["opa-wasm"], bound: "atLeast", target: 2 }], growth: 1.5 },
  cedar: { against: [{ peers: ["cedar-wasm"], bound: "atLeast", target: 1.5 }], growth: 1.5 },
};

export interface Timing {
  readonly engine: string;
  readonly tools: number;
  /** How many different requests it was checked and timed on. */
  readonly requests: number;
  readonly nanoseconds: number;
}

export interface Ratio extends Omit<PeerTarget, "peers"> {
  readonly backend: BackendName;
  readonly measure: string;
  readonly ratio: number;
  readonly met: boolean;
}

/** The targets against peers hold at the smallest size. One whose peer did not run is left out. */
export function ratios(backend: BackendName, timings: readonly Timing[]): Ratio[] {
  const own = timings.filter(({ engine }) => engine === backend).sort((left, right) => left.tools - right.tools);
  const [small, large] = [own[0], own.at(-1)];
  if (!small || !large) return [];
  const judged = (measure: string, ratio: number, bound: Ratio["bound"], target: number): Ratio => {
    return { backend, measure, ratio, bound, target, met: bound === "atMost" ? ratio <= target : ratio >= target };
  };
  const againstPeers = TARGETS[backend].against.flatMap(({ peers, bound, target }) => {
    const [peer] = timings
      .filter(({ engine, tools }) => tools === small.tools && peers.includes(engine as PeerName))
      .sort((left, right) => left.nanoseconds - right.nanoseconds);
    if (!peer) return [];
    return bound === "atMost"
      ? judged(`time over ${peer.engine}`, small.nanoseconds / peer.nanoseconds, bound, target)
      : judged(`speed over ${peer.engine}`, peer.nanoseconds / small.nanoseconds, bound, target);
  });
  if (large === small) return againstPeers;
  const measure = `time at ${large.tools} tools over ${small.tools}`;
  return [...againstPeers, judged(measure, large.nanoseconds / small.nanoseconds, "atMost", TARGETS[backend].growth)];
}
