import { on } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { packageFolder } from "../../compiler/package-folder.js";
import type { CallProvenance, ToolOutput } from "../../runtime/provenance/index.js";
import type { Slice } from "../../runtime/provenance/storage/backlog.js";
import type { Json } from "../../runtime/state.js";

export interface RecordingJob {
  /** As JSON, which is quicker to hand over than its objects. */
  readonly policy: string;
  readonly ticket: CallProvenance;
  readonly result: ToolOutput;
}

export interface SlicedChanges {
  /** Lengths, bounds and the like. */
  readonly few: Slice;
  /** Buckets and pages, each `Slice` as JSON. */
  readonly slices: readonly string[];
}

/** What the worker sends: keys that it needs the values of, and at last its answer. */
export type WorkerMessage = { readonly keys: readonly string[] } | { readonly changes: SlicedChanges };

type Read = (keys: readonly string[]) => Promise<(Json | undefined)[]>;

/** Works out what outputs change in provenance, one after another. The worker starts on first use. */
export class OutputThread {
  #running: { readonly worker: Worker; readonly answered: Int32Array } | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  run(job: RecordingJob, read: Read): Promise<SlicedChanges> {
    const changes = this.#queue.then(() => this.#converse(job, read));
    // After a fault it may be waiting for values that never come.
    this.#queue = changes.catch(() => this.close());
    return changes;
  }

  async close(): Promise<void> {
    const worker = this.#running?.worker;
    this.#running = undefined;
    await worker?.terminate();
  }

  async #converse(job: RecordingJob, read: Read): Promise<SlicedChanges> {
    this.#running ??= start();
    const { worker, answered } = this.#running;
    worker.postMessage(job);
    for await (const [message] of on(worker, "message", { close: ["exit"] }) as AsyncIterable<[WorkerMessage]>) {
      if ("changes" in message) return message.changes;
      worker.postMessage(await read(message.keys));
      Atomics.store(answered, 0, 1);
      Atomics.notify(answered, 0);
    }
    throw new Error("The thread that reads large outputs has ended.");
  }
}

function start(): { worker: Worker; answered: Int32Array } {
  const answered = new Int32Array(new SharedArrayBuffer(4));
  return { worker: new Worker(join(packageFolder(), "dist", "output-worker.js"), { workerData: answered }), answered };
}
