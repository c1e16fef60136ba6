import { gzipSync } from "node:zlib";
import type { Files } from "../backends/backend.js";
import { loadBackend, loadEngine } from "../backends/index.js";
import type { BackendName } from "../backends/names.js";
import type { Policy } from "../ir/policy.js";
import { referenceEngine } from "../ir/reference.js";
import { checkAgreement } from "./agreement.js";
import type { ColdStart } from "./cold-start.js";
import { latencies, quantile } from "./timing.js";

export interface BackendProfile {
  readonly backend: BackendName;
  /** How many different requests it was checked and timed on. */
  readonly requests: number;
  readonly nanoseconds: { readonly median: number; readonly p95: number; readonly p99: number };
  readonly coldStartMilliseconds: number;
  /** Each file of `ahc build`. */
  readonly files: readonly { readonly name: string; readonly bytes: number; readonly gzipBytes: number }[];
}

export interface PolicyTimings {
  readonly manifest: string;
  /** How many requests ended for each reason, which shows how far through the gates they get. */
  readonly reasons: Readonly<Record<string, number>>;
  readonly backends: readonly BackendProfile[];
}

export interface ProfileOptions {
  readonly backends: readonly BackendName[];
  readonly requests: readonly unknown[];
  readonly rounds: number;
  readonly coldStart: (start: ColdStart) => number;
}

function sizes(files: Files): BackendProfile["files"] {
  return Object.entries(files).map(([name, content]) => {
    return { name, bytes: Buffer.byteLength(content), gzipBytes: gzipSync(content).length };
  });
}

/** Measures each backend on one policy, as built. */
export async function profilePolicy(policy: Policy, options: ProfileOptions): Promise<PolicyTimings> {
  const decisions = options.requests.map(referenceEngine(policy).decide);
  const reasons: Record<string, number> = {};
  for (const { reason } of decisions) reasons[reason] = (reasons[reason] ?? 0) + 1;

  const entries = [];
  for (const backend of options.backends) {
    const files = await (await loadBackend(backend)).build(policy);
    const { decide } = await loadEngine(policy, backend, files);
    entries.push({ backend, files, decide, requests: checkAgreement(backend, decide, options.requests, decisions) });
  }
  const times = latencies(entries, options.rounds);
  const backends = entries.map(({ backend, files, requests }, index) => {
    const at = (share: number): number => quantile(times[index] as number[], share);
    return {
      backend,
      requests: requests.length,
      nanoseconds: { median: at(0.5), p95: at(0.95), p99: at(0.99) },
      coldStartMilliseconds: options.coldStart({ policy, backend, files, request: requests[0] }),
      files: sizes(files),
    };
  });
  return { manifest: policy.name, reasons, backends };
}
