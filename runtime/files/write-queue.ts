import { setImmediate as letOthersRun, setTimeout as sleep } from "node:timers/promises";

const WAIT_MILLISECONDS = 5000;
const MAX_BATCH = 256;

export type Settled<T = unknown> = { readonly value: T } | { readonly error: unknown };

export interface BatchWriter<Job> {
  /** What is locked, for messages. */
  readonly file: string;
  /** False while another process has the lock. */
  tryLock(): Promise<boolean>;
  /** Does the jobs, makes them durable and gives up the lock. If it throws, they all fail. */
  write(jobs: readonly Job[]): Promise<readonly Settled[]>;
  /** Whether two jobs may be in one batch. By default they may. */
  canJoin?(first: Job, other: Job): boolean;
}

interface Waiting<Job> {
  readonly job: Job;
  readonly deadline: number;
  readonly settle: (outcome: Settled) => void;
}

/** Group commit: jobs that come while one batch is written share the next one's lock and sync. */
export class WriteQueue<Job> {
  readonly #writer: BatchWriter<Job>;
  readonly #waiting: Waiting<Job>[] = [];
  #draining: Promise<void> | undefined;

  constructor(writer: BatchWriter<Job>) {
    this.#writer = writer;
  }

  add(job: Job): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const settle = (outcome: Settled): void => ("error" in outcome ? reject(outcome.error) : resolve(outcome.value));
      this.#waiting.push({ job, deadline: performance.now() + WAIT_MILLISECONDS, settle });
      this.#draining ??= this.#drain();
    });
  }

  async idle(): Promise<void> {
    while (this.#draining) await this.#draining;
  }

  async #drain(): Promise<void> {
    for (let misses = 0; this.#waiting.length > 0; ) {
      await (misses === 0 ? letOthersRun() : sleep(Math.min(1 + misses / 50, 10)));
      misses = (await this.#writeBatch()) ? 0 : misses + 1;
    }
    this.#draining = undefined;
  }

  async #writeBatch(): Promise<boolean> {
    const writer = this.#writer;
    let batch: Waiting<Job>[] | undefined;
    try {
      if (!(await writer.tryLock())) {
        this.#failOverdue();
        return false;
      }
      batch = this.#takeBatch();
      const outcomes = await writer.write(batch.map(({ job }) => job));
      for (const [index, { settle }] of batch.entries()) settle(outcomes[index] as Settled);
    } catch (error) {
      for (const { settle } of batch ?? this.#waiting.splice(0)) settle({ error });
    }
    return true;
  }

  #takeBatch(): Waiting<Job>[] {
    const first = (this.#waiting[0] as Waiting<Job>).job;
    const end = this.#waiting.findIndex(
      ({ job }, index) => index === MAX_BATCH || (index > 0 && this.#writer.canJoin?.(first, job) === false),
    );
    return this.#waiting.splice(0, end < 0 ? this.#waiting.length : end);
  }

  #failOverdue(): void {
    const message = `Another process has held the lock on ${this.#writer.file} for too long. Let it go on, or end it.`;
    while (this.#waiting[0] && this.#waiting[0].deadline < performance.now()) {
      this.#waiting.shift()?.settle({ error: new Error(message) });
    }
  }
}
