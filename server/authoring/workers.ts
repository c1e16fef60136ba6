import { type ChildProcess, fork } from "node:child_process";
import { on } from "node:events";
import { join } from "node:path";
import pLimit from "p-limit";
import { ManifestError } from "../../compiler/diagnostics/error.js";
import { packageFolder } from "../../compiler/package-folder.js";
import { MissingPackage } from "../../runtime/optional.js";
import { Problem, type ProblemCode } from "../problem.js";
import type { JobProgress, Jobs, Tell } from "./jobs.js";

type Message =
  | { readonly progress: JobProgress }
  | { readonly result: unknown }
  | { readonly code: ProblemCode; readonly message: string };

export type JobResult<Name extends keyof Jobs> = Awaited<ReturnType<Jobs[Name]>>;

/** In the stream of a job that reports: each has `progress`, but the last `result` or `error`. */
export type JobEvent<Name extends keyof Jobs> = { progress?: JobProgress; result?: JobResult<Name>; error?: string };

/** These take turns among themselves, so that an editor's checks never wait for them. */
const SLOW: readonly (keyof Jobs)[] = ["diff", "flips", "cover", "verify", "agree", "benchmark", "extract"];
const AT_ONCE = 2;
const MOST_WAITING = 32;
const IDLE_MILLISECONDS = 300_000;
/** The server closes a connection that is silent for 95 seconds. */
const PATIENCE_SECONDS = { silent: 90, reporting: 900 };

// Workers keep nothing between jobs, so all servers of a process share them.
const lanes = { quick: pLimit(AT_ONCE), slow: pLimit(AT_ONCE) };
const idle = new Map<ChildProcess, NodeJS.Timeout>();

function takeWorker(): ChildProcess {
  const [waiting] = idle.keys();
  if (waiting) {
    clearTimeout(idle.get(waiting));
    idle.delete(waiting);
    return waiting;
  }
  const program = join(packageFolder(), "dist", "authoring-worker.js");
  const worker = fork(program, { execArgv: [], stdio: ["ignore", "ignore", "inherit", "ipc"] });
  worker.on("exit", () => idle.delete(worker)).on("error", () => idle.delete(worker));
  // It ends with the server, and must not keep that from ending.
  worker.unref();
  worker.channel?.unref();
  return worker;
}

function release<Answer>(worker: ChildProcess, answer: Answer): Answer {
  const retire = (): unknown => idle.delete(worker) && worker.kill();
  idle.set(worker, setTimeout(retire, IDLE_MILLISECONDS).unref());
  return answer;
}

/**
 * Runs a job in another process, so that it cannot hold up a decision, or take the server down with it. Once `leaving`
 * is aborted no job begins, and a slow one is ended. A quick one ends before a new worker would start.
 */
export async function runJob<Name extends keyof Jobs>(
  name: Name,
  input: Parameters<Jobs[Name]>[0],
  leaving?: AbortSignal,
  tell?: Tell,
): Promise<JobResult<Name>> {
  const lane = SLOW.includes(name) ? "slow" : "quick";
  const patience = PATIENCE_SECONDS[tell ? "reporting" : "silent"];
  if (lanes[lane].pendingCount >= MOST_WAITING) throw new Problem("unavailable", "Too much work is waiting.");
  const answer = await lanes[lane](async () => {
    if (leaving?.aborted) throw new Problem("unavailable", "Nobody waits for the answer.");
    const worker = takeWorker();
    const deadline = AbortSignal.timeout(patience * 1000);
    const signal = leaving && lane === "slow" ? AbortSignal.any([leaving, deadline]) : deadline;
    try {
      worker.send({ name, input });
      for await (const [message] of on(worker, "message", { signal, close: ["exit"] }) as AsyncIterable<[Message]>) {
        if ("progress" in message) tell?.(message.progress);
        else return release(worker, message);
      }
    } catch (error) {
      worker.kill("SIGKILL");
      // Naming `deadline` keeps it: Node 20 may collect a signal that only `AbortSignal.any` holds.
      if (!deadline.aborted && !signal.aborted) throw error;
      throw new Problem("unavailable", `The work was given up, after at most ${patience} seconds.`);
    }
    throw new Problem("unavailable", "The process that did this work has ended, perhaps for lack of memory.");
  });
  if ("code" in answer) throw new Problem(answer.code, answer.message);
  return answer.result as JobResult<Name>;
}

function codeOf(error: unknown): ProblemCode {
  if (error instanceof ManifestError) return "invalid_manifest";
  return error instanceof MissingPackage || (error as NodeJS.ErrnoException).syscall ? "unavailable" : "bad_request";
}

/** The worker's side, which cli/authoring-worker.ts calls. */
export function serveJobs(jobs: Jobs): void {
  const send = (message: Message): unknown => process.send?.(message);
  process.on("disconnect", () => process.exit());
  process.on("message", async ({ name, input }: { name: keyof Jobs; input: never }) => {
    try {
      send({ result: await jobs[name](input, (progress) => send({ progress })) });
    } catch (error) {
      send({ code: codeOf(error), message: (error as Error).message });
    }
  });
}
