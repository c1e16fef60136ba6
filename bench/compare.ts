import { loadEngine } from "../backends/index.js";
import type { BackendName } from "../backends/names.js";
import { compile } from "../compiler/index.js";
import { referenceEngine } from "../ir/reference.js";
import { checkAgreement } from "./agreement.js";
import { PEERS } from "./peers/index.js";
import type { Peer } from "./peers/peer.js";
import { type Ratio, RIVALS, ratios, type Timing } from "./ratios.js";
import { type Contender, race } from "./timing.js";
import { type WorkloadTool, workloadManifest, workloadTools } from "./workload.js";
import { workloadRequests } from "./workload-requests.js";

export interface PeerComparison {
  readonly timings: readonly Timing[];
  readonly ratios: readonly Ratio[];
  readonly skipped: readonly { readonly engine: string; readonly reason: string }[];
}

export interface ComparisonOptions {
  readonly backends: readonly BackendName[];
  /** The numbers of tools to try. */
  readonly sizes: readonly number[];
  readonly rounds: number;
  readonly toolsOf?: (count: number) => WorkloadTool[];
  /** Timed with the rest, for scale. They decide nothing. */
  readonly yardsticks?: Readonly<Record<string, () => unknown>>;
}

type Entrant = Contender & { readonly engine: string; readonly tools: number };

async function enter(
  tools: readonly WorkloadTool[],
  backends: readonly BackendName[],
  peers: ReadonlyMap<string, Peer>,
): Promise<Entrant[]> {
  const policy = compile(workloadManifest(tools));
  const requests = workloadRequests(tools);
  const decisions = requests.map(referenceEngine(policy).decide);
  const verdicts = decisions.map(({ verdict }) => verdict);
  const entries: Entrant[] = [];
  const add = (engine: string, decide: Contender["decide"], expected: readonly unknown[]): void => {
    entries.push({ engine, tools: tools.length, decide, requests: checkAgreement(engine, decide, requests, expected) });
  };
  for (const backend of backends) add(backend, (await loadEngine(policy, backend)).decide, decisions);
  for (const [name, peer] of peers) add(name, await peer(tools), verdicts);
  return entries;
}

/** Races the backends against their peers on one policy, at each size, all in this process. */
export async function compareWithPeers(options: ComparisonOptions): Promise<PeerComparison> {
  const { backends, sizes, rounds, toolsOf = workloadTools, yardsticks = {} } = options;
  const names = new Set(backends.flatMap((backend) => RIVALS[backend]));
  const peers = new Map<string, Peer>();
  const skipped = [];
  for (const name of names) {
    try {
      peers.set(name, (await PEERS[name]()).default);
    } catch (error) {
      const missing = /^Cannot find package '([^']+)'/.exec((error as Error).message)?.[1];
      if (!missing) throw error;
      skipped.push({ engine: name, reason: `it is not installed (npm install --save-dev ${missing})` });
    }
  }
  const entries: Entrant[] = [];
  for (const tools of sizes) {
    entries.push(...(await enter(toolsOf(tools), backends, peers)));
    for (const [engine, decide] of Object.entries(yardsticks))
      entries.push({ engine, tools, decide, requests: [null] });
  }
  const times = race(entries, rounds);
  const timings = entries.map(({ engine, tools, requests }, index) => {
    return { engine, tools, requests: requests.length, nanoseconds: times[index] as number };
  });
  return { timings, ratios: backends.flatMap((backend) => ratios(backend, timings)), skipped };
}
