import { execFileSync } from "node:child_process";
import { deserialize, serialize } from "node:v8";
import type { Files } from "../backends/backend.js";
import { loadEngine } from "../backends/index.js";
import type { BackendName } from "../backends/names.js";
import type { Policy } from "../ir/policy.js";
import { median } from "./timing.js";

export interface ColdStart {
  readonly policy: Policy;
  readonly backend: BackendName;
  readonly files: Files;
  readonly request: unknown;
}

const ATTEMPTS = 3;

/** The median milliseconds from built files to a first decision, each time in a new process that runs `timeStart`. */
export function coldStart(nodeArguments: readonly string[], start: ColdStart): number {
  const input = serialize(start);
  const attempt = (): number => Number(execFileSync(process.execPath, nodeArguments, { input, encoding: "utf8" }));
  return median(Array.from({ length: ATTEMPTS }, attempt));
}

export async function timeStart(input: Uint8Array): Promise<number> {
  const { policy, backend, files, request } = deserialize(input) as ColdStart;
  const start = performance.now();
  (await loadEngine(policy, backend, files)).decide(request);
  return performance.now() - start;
}
