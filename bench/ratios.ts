import type { BackendName } from "../backends/names.js";
import type { PeerName } from "./peers/index.js";

/** The peers that each backend is raced against. */
export const RIVALS: Readonly<Record<BackendName, readonly PeerName[]>> = {
  typescript: ["plain functions", "plain table", "json-logic-engine", "CASL", "cel-js"],
  datalog: ["CASL"],
  rego: ["opa-wasm"],
  cedar: ["cedar-wasm"],
};

export interface Timing {
  readonly engine: string;
  readonly tools: number;
  /** How many different requests it was checked and timed on. */
  readonly requests: number;
  readonly nanoseconds: number;
}

export interface Ratio {
  readonly backend: BackendName;
  readonly peer: string;
  readonly tools: number;
  /** How many times as fast as the peer the backend is. */
  readonly ratio: number;
}

/** One for each size and each peer that ran. */
export function ratios(backend: BackendName, timings: readonly Timing[]): Ratio[] {
  return timings.flatMap(({ engine: peer, tools, nanoseconds }) => {
    const own = timings.find((timing) => timing.engine === backend && timing.tools === tools);
    if (!own || !RIVALS[backend].includes(peer as PeerName)) return [];
    return { backend, peer, tools, ratio: nanoseconds / own.nanoseconds };
  });
}
