import { setImmediate as letOthersJoin } from "node:timers/promises";
import { refuseUnknownOptions } from "../../../ir/options.js";
import type { Settled } from "../../files/write-queue.js";
import type { Json } from "../../state.js";
import type { KeyRange, Store, Transaction } from "../store.js";
import { parseAddress } from "./address.js";
import { Batch, type TransactionAttempt } from "./batch.js";
import { Cache } from "./cache.js";
import { RedisConnection } from "./connection.js";
import { barrierKey, keyOf, redisKeys } from "./layout.js";
import { ENTRIES, type LuaScript, RANGE } from "./scripts.js";

export interface RedisOptions {
  /** Such as `redis://user:password@host:6379/0`. docs/redis.md has the forms for TLS, Sentinel and Cluster. */
  readonly url: string;
  /** Keeps apart deployments that share a server. */
  readonly prefix?: string;
}

const BATCH_SIZE = 256;
const CONTENTION_MILLISECONDS = 10_000;

interface QueuedWork {
  readonly work: (transaction: Transaction) => unknown;
  readonly settle: (outcome: Settled) => void;
  /** Its attempt in the last batch, whose reads did not hold, and when the first such was. */
  readonly failed?: { readonly batch: Batch; readonly attempt: TransactionAttempt; readonly since: number };
}

class RedisStore implements Store {
  readonly isRemote = true;
  readonly #connection: RedisConnection;
  readonly #prefix: string;
  readonly #cache: Cache;
  readonly #waiting: QueuedWork[] = [];
  #draining: Promise<void> | undefined;

  constructor(connection: RedisConnection, prefix: string) {
    this.#connection = connection;
    this.#prefix = prefix;
    this.#cache = new Cache(prefix);
  }

  transact<T>(work: (transaction: Transaction) => T): Promise<T> {
    return new Promise((resolve, reject) => {
      const settle = (outcome: Settled): void =>
        "error" in outcome ? reject(outcome.error) : resolve(outcome.value as T);
      this.#waiting.push({ work, settle });
      this.#draining ??= this.#drain();
    });
  }

  read<T>(work: (transaction: Transaction) => T): Promise<T> {
    return this.transact(work);
  }

  entries(space: string): Promise<[string, Json][]> {
    return this.#list(ENTRIES, space, []);
  }

  range(space: string, { from = "", before, limit, reverse }: KeyRange): Promise<[string, Json][]> {
    const [least, greatest] = [`[${from}`, before === undefined ? "+" : `(${before}`];
    const bounds = reverse ? [greatest, least, "REV"] : [least, greatest];
    return this.#list(RANGE, space, [...bounds, "BYLEX", "LIMIT", "0", `${Math.min(limit, 2 ** 31)}`]);
  }

  async close(): Promise<void> {
    await this.#draining;
    this.#connection.close();
  }

  async #list(script: LuaScript, space: string, args: readonly string[]): Promise<[string, Json][]> {
    const flat = (await this.#connection.run(script, redisKeys(this.#prefix, space), args)) as string[];
    const entries: [string, Json][] = [];
    for (let at = 0; at < flat.length; at += 2) {
      const key = keyOf(space, flat[at] as string);
      if (key !== undefined) entries.push([key, JSON.parse(flat[at + 1] as string)]);
    }
    return entries;
  }

  /** One batch is under way at a time, so the calls of one process never collide. */
  async #drain(): Promise<void> {
    let again: QueuedWork[] = [];
    while (again.length + this.#waiting.length > 0) {
      await letOthersJoin();
      again = await this.#commit([...again, ...this.#waiting.splice(0, BATCH_SIZE - again.length)]);
    }
    this.#draining = undefined;
  }

  /** Settles the jobs, and gives those that must run again. */
  async #commit(jobs: readonly QueuedWork[]): Promise<QueuedWork[]> {
    const batch = new Batch(this.#cache);
    const sent: [QueuedWork, TransactionAttempt][] = [];
    for (const job of jobs) {
      const [attempt, { failed }] = [batch.attempt(job.work), job];
      if (failed && batch.needsNoCommit(attempt, failed.batch, failed.attempt)) job.settle(attempt.outcome);
      else {
        batch.add(attempt);
        sent.push([job, attempt]);
      }
    }
    if (sent.length === 0) return [];

    let committed: boolean[];
    try {
      committed = await batch.commit(this.#connection);
    } catch (error) {
      // The next batch would wait as long for the same answer.
      for (const { settle } of [...sent.map(([job]) => job), ...this.#waiting.splice(0)]) settle({ error });
      return [];
    }
    const now = performance.now();
    const again: QueuedWork[] = [];
    for (const [index, [job, attempt]] of sent.entries()) {
      const since = job.failed?.since ?? now;
      if (committed[index]) job.settle(attempt.outcome);
      else if (now - since < CONTENTION_MILLISECONDS) again.push({ ...job, failed: { batch, attempt, since } });
      else job.settle({ error: new Error("The state in Redis kept changing under this call.") });
    }
    return again;
  }
}

/** State that a fleet shares. Transactions are optimistic: they hold no lock, so a dead process stalls nobody. */
export async function redisStore(options: RedisOptions): Promise<Store> {
  refuseUnknownOptions("redisStore", options, { url: true, prefix: true });
  const { url, prefix = "ahc" } = options;
  return new RedisStore(await RedisConnection.open(parseAddress(url), barrierKey(prefix)), prefix);
}
