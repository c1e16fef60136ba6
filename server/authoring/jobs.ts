// All that a worker does for the routes. A job takes and gives JSON.

import { basename } from "node:path";
import type { BackendName } from "../../backends/names.js";
import { loadUncached } from "../../equivalence/differential.js";
import type { Dict } from "../../ir/data.js";
import type { Policy } from "../../ir/policy.js";
import { registryOf } from "../../programs/registry/places.js";
import { Registry } from "../../programs/registry/registry.js";
import { verifyAuditLog } from "../../runtime/audit/verify.js";
import { type Completion, complete } from "../../toolchain/completion/index.js";
import { coverage } from "../../toolchain/coverage/index.js";
import { type CoverageLine, itemsOf } from "../../toolchain/coverage/items.js";
import { diff } from "../../toolchain/diff/index.js";
import { equiv } from "../../toolchain/equiv.js";
import { flippedCalls } from "../../toolchain/history/flips.js";
import { toEpisode } from "../../toolchain/inputs/index.js";
import { CompiledManifest } from "../../toolchain/manifest.js";
import { type MatrixOptions, matrix } from "../../toolchain/matrix.js";
import { extractPrograms, proposeAll } from "../../toolchain/programs/extract.js";
import { type Replayable, replayProgram } from "../../toolchain/programs/replay.js";
import {
  checkDraft,
  checkText,
  type Draft,
  openDraft,
  type PlacedDiagnostic,
  placeDiagnostic,
  refusedIncludes,
} from "./draft.js";
import { hooked } from "./hooked.js";
import { plainText } from "./source.js";
import { type EpisodeToTry, outline, runScenarios, type Situation, tryEpisode, tryLinking } from "./trials.js";

export interface JobProgress {
  /** What is being done now. */
  readonly doing: string;
  readonly done: number;
  readonly total: number;
}

export type Tell = (progress: JobProgress) => void;

/** A backend's times, or why it has none. */
export interface BackendTiming {
  readonly backend: BackendName;
  readonly nanoseconds?: { readonly median: number; readonly p95: number; readonly p99: number };
  readonly coldStartMilliseconds?: number;
  readonly problem?: string;
}

/** What reaches a worker of the manifest in force. */
type InForce = Pick<CompiledManifest, "file" | "text" | "policy">;
type OnLive = { readonly live: InForce };
type OnDraft = { readonly draft: Draft };
type OnHistory = { readonly episodes: readonly Dict[] };

interface CheckedDraft {
  /** Absent if it has an error. */
  readonly hash?: string;
  readonly diagnostics: readonly PlacedDiagnostic[];
}

export interface LineCoverage {
  readonly sessions: number;
  readonly calls: number;
  readonly percent: number;
  readonly lines: readonly (Omit<CoverageLine, "source"> & { readonly line: number; readonly included?: string })[];
}

/** For the solver. */
const SECONDS = 30;
const RANDOM_REQUESTS = 2000;
/** An episode that cannot be played is left out. */
const LENIENT = { onError(): void {} };

/** Only a policy that this process compiled knows its author's clauses. But an included file may have changed. */
function openInForce({ file, text, policy }: InForce): CompiledManifest {
  const again = checkText(file, plainText(text)).manifest;
  return again?.policy.hash === policy.hash ? again : new CompiledManifest(text, file, policy);
}

/** As calls are decided by it, where the draft is enforced. */
function enforced(draft: Draft, manifest = openDraft(draft)): CompiledManifest | Promise<CompiledManifest> {
  return draft.isHooked ? hooked(manifest) : manifest;
}

const toEpisodes = (episodes: readonly Dict[]) => episodes.map((episode) => toEpisode(episode));

export const JOBS = {
  check({ draft }: OnDraft): CheckedDraft {
    const { manifest, diagnostics } = checkDraft(draft);
    return { hash: manifest?.policy.hash, diagnostics: diagnostics.map((one) => placeDiagnostic(one, draft.file)) };
  },
  compile: (draft: Draft): Policy => openDraft(draft).policy,
  complete: ({ draft, offset }: { draft: Draft; offset: number }): Completion =>
    // The cursor may stand in an include, and change which file that names.
    complete(draft.text, offset, draft.file, (text) => refusedIncludes({ ...draft, text }).length === 0),
  async cover({ draft, episodes }: OnDraft & OnHistory): Promise<LineCoverage> {
    const report = await coverage(await enforced(draft), toEpisodes(episodes), LENIENT);
    const lines = itemsOf(report).flatMap(({ source, ...item }) => {
      const included = source?.file === basename(draft.file) ? undefined : source?.file;
      return source ? { ...item, line: source.line, included } : [];
    });
    return { sessions: report.episodes, calls: report.steps, percent: report.percent, lines };
  },
  diff: ({ live, draft }: OnLive & OnDraft) => diff(openInForce(live), openDraft(draft), { seconds: SECONDS }),
  flips: async ({ live, draft, episodes }: OnLive & OnDraft & OnHistory) =>
    flippedCalls(await enforced(draft, openInForce(live)), await enforced(draft), toEpisodes(episodes)),
  outline: ({ draft }: OnDraft) => outline(openDraft(draft)),
  simulate: async ({ draft, ...attempt }: OnDraft & EpisodeToTry) => tryEpisode(await enforced(draft), attempt),
  scenarios: ({ draft, scenarios }: { draft: Draft; scenarios?: string }) => runScenarios(openDraft(draft), scenarios),
  matrix: ({ draft, ...options }: OnDraft & MatrixOptions) => matrix(openDraft(draft).policy, options),
  link: ({ draft, ...situation }: OnDraft & Situation) => tryLinking(openDraft(draft), situation),
  verify: (file: string) => verifyAuditLog(file),
  agree(live: InForce, tell: Tell) {
    tell({ doing: "Finding a request for each outcome", done: 0, total: 3 });
    return equiv(openInForce(live).policy, {
      random: RANDOM_REQUESTS,
      seed: 1,
      seconds: SECONDS,
      async load(policy, backend) {
        tell({ doing: "Building the backends", done: 1, total: 3 });
        const engine = await loadUncached(policy, backend);
        tell({ doing: "Comparing their decisions", done: 2, total: 3 });
        return engine;
      },
    });
  },
  /** Gives the names of the programs that the registry did not have. */
  async extract({ live, episodes }: OnLive & OnHistory): Promise<string[]> {
    const registry = new Registry(registryOf(live.file, live.policy));
    const known = registry.names();
    const found = await extractPrograms(openInForce(live), toEpisodes(episodes), LENIENT);
    return proposeAll(registry, found).flatMap(({ name }) => (known.includes(name) ? [] : name));
  },
  replay: ({ live, draft, program }: { live: InForce; draft?: Draft; program: Replayable }) =>
    replayProgram(program, [openInForce(live), ...(draft ? [openDraft(draft)] : [])]),
};

/** The benchmarks lie above the server, so the worker's entry supplies that job. */
export type Jobs = typeof JOBS & { benchmark(policy: Policy, tell: Tell): Promise<BackendTiming[]> };
