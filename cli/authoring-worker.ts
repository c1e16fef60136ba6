// The process in which the server's authoring routes do their work. It joins the benchmark to the server's own jobs.

import { join } from "node:path";
import { BACKEND_NAMES } from "../backends/names.js";
import { type ColdStart, coldStart } from "../bench/cold-start.js";
import { profilePolicy } from "../bench/profile.js";
import { sampleRequests } from "../bench/sample-requests.js";
import { packageFolder } from "../compiler/package-folder.js";
import type { Policy } from "../ir/policy.js";
import { type BackendTiming, JOBS, type Tell } from "../server/authoring/jobs.js";
import { serveJobs } from "../server/authoring/workers.js";

const ROUNDS = 15;

const timeStart = (start: ColdStart): number =>
  coldStart([join(packageFolder(), "dist", "ahc.cjs"), "bench", "cold-start"], start);

/** One backend at a time, so that one which cannot be built leaves the others their figures. */
async function benchmark(policy: Policy, tell: Tell): Promise<BackendTiming[]> {
  const options = { requests: sampleRequests(policy), rounds: ROUNDS, coldStart: timeStart };
  const timings: BackendTiming[] = [];
  for (const [done, backend] of BACKEND_NAMES.entries()) {
    tell({ doing: `Timing ${backend}`, done, total: BACKEND_NAMES.length });
    try {
      timings.push(...(await profilePolicy(policy, { ...options, backends: [backend] })).backends);
    } catch (error) {
      timings.push({ backend, problem: (error as Error).message });
    }
  }
  return timings;
}

serveJobs({ ...JOBS, benchmark });
