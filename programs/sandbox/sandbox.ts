import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { packageFolder } from "../../compiler/package-folder.js";
import { RunFailure } from "../failure.js";
import type { Turn, WorkerCommand } from "./messages.js";

/** Further runs wait for one of these to end. */
const MAX_BUSY = 32;
const MAX_IDLE = 4;

const idle: Sandbox[] = [];
const queued: (() => void)[] = [];
let busy = 0;

/** A worker thread with QuickJS, lent to one run at a time. */
export class Sandbox {
  readonly #worker: Worker;
  readonly #memoryMiB: number;
  #ready: Promise<unknown>;
  #awaited: { resolve(turn: Turn): void; reject(error: Error): void } | undefined;
  #fault: Error | undefined;

  private constructor(memoryMiB: number) {
    this.#memoryMiB = memoryMiB;
    this.#worker = new Worker(join(packageFolder(), "dist", "program-worker.js"), {
      workerData: memoryMiB,
      env: {},
      execArgv: [],
      resourceLimits: { stackSizeMb: 64 },
    });
    this.#worker.on("message", (turn: Turn) => this.#awaited?.resolve(turn));
    this.#worker.on("error", (error) => {
      this.#fault = new RunFailure("SANDBOX_ERROR", `The sandbox has stopped: ${error.message}`);
      this.#awaited?.reject(this.#fault);
    });
    // A run's timer keeps the process alive.
    this.#worker.unref();
    this.#ready = this.#reply();
  }

  /** One that no program has left anything in. Give it back with `release`. */
  static async take(memoryMiB: number): Promise<Sandbox> {
    if (busy < MAX_BUSY) busy++;
    else await new Promise<void>((resolve) => queued.push(resolve));
    for (;;) {
      const place = idle.findIndex((sandbox) => sandbox.#memoryMiB === memoryMiB);
      const sandbox = place < 0 ? new Sandbox(memoryMiB) : (idle.splice(place, 1)[0] as Sandbox);
      await sandbox.#ready.catch(() => {});
      // A new one that cannot start says why when it is used.
      if (place < 0 || !sandbox.#fault) return sandbox;
    }
  }

  send(command: WorkerCommand): Promise<Turn> {
    this.#worker.postMessage(command);
    return this.#reply();
  }

  /** A program that may still be running, or has run out of something, takes its thread with it. */
  release(isSound: boolean): void {
    if (isSound) {
      this.#ready = this.send({ reset: true }).catch(() => {});
      idle.push(this);
    }
    const spare = isSound ? idle.length > MAX_IDLE && idle.shift() : this;
    if (spare) void spare.#worker.terminate();
    const next = queued.shift();
    if (next) next();
    else busy--;
  }

  #reply(): Promise<Turn> {
    return new Promise((resolve, reject) => {
      if (this.#fault) reject(this.#fault);
      else this.#awaited = { resolve, reject };
    });
  }
}
