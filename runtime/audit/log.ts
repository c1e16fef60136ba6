import { join, resolve } from "node:path";
import { refuseUnknownOptions } from "../../ir/options.js";
import { FileLock } from "../files/lock.js";
import { type Settled, WriteQueue } from "../files/write-queue.js";
import { type KeyOption, loadKey } from "../key.js";
import { runNested } from "../stores/buffered.js";
import type { Store, Transaction } from "../stores/store.js";
import { BrokenLog, type LogHead } from "./chain.js";
import { rotate } from "./rotation.js";
import { LogWriter } from "./writer.js";

const ROTATE_BYTES = 64 * 2 ** 20;

export interface AuditEntry {
  /** ISO 8601, UTC. */
  readonly time: string;
  readonly event: string;
  readonly [field: string]: unknown;
}

export interface AuditLog {
  /** Settles once the entry is on the disk, and fails if it cannot be. */
  append(entry: AuditEntry): void | Promise<void>;
  /** Runs `work` on a store of this machine and logs its result. Both are kept, or neither. */
  appendWith?<T>(store: Store, work: (transaction: Transaction) => T, entryOf: (result: T) => AuditEntry): Promise<T>;
  close?(): Promise<void>;
}

export interface AuditLogOptions extends KeyOption {
  /** A file that has reached this size is rotated. 64 MiB by default. */
  readonly rotateBytes?: number;
}

type LogJob =
  | { readonly store: Store; readonly work: (transaction: Transaction) => { result: unknown; entry: AuditEntry } }
  | { readonly store?: undefined; readonly entry: AuditEntry }
  | { readonly store?: undefined; readonly rotates: true };

export class FileAuditLog implements AuditLog {
  readonly file: string;
  readonly #rotateBytes: number;
  readonly #lock: FileLock;
  readonly #queue: WriteQueue<LogJob>;
  #key: string | undefined;

  constructor(file: string, { key, rotateBytes = ROTATE_BYTES }: AuditLogOptions) {
    if (!(rotateBytes > 0)) throw new RangeError("rotateBytes must be a number above zero.");
    this.file = file;
    this.#key = key;
    this.#rotateBytes = rotateBytes;
    this.#lock = new FileLock(join(`${file}.lock`, "lock.db"));
    this.#queue = new WriteQueue<LogJob>({
      file,
      tryLock: () => this.#lock.tryLock().catch((cause) => this.#fail(cause)),
      write: (jobs) => this.#write(jobs).finally(() => this.#lock.unlock()),
      canJoin: (first, other) => first.store === other.store,
    });
  }

  async append(entry: AuditEntry): Promise<void> {
    await this.#queue.add({ entry });
  }

  appendWith<T>(store: Store, work: (transaction: Transaction) => T, entryOf: (result: T) => AuditEntry): Promise<T> {
    const both = (transaction: Transaction): { result: T; entry: AuditEntry } => {
      const result = work(transaction);
      return { result, entry: entryOf(result) };
    };
    return this.#queue.add({ store, work: both }) as Promise<T>;
  }

  /** Begins a new file, and gives the name that the old one now has. An empty one is left as it is. */
  rotate(): Promise<string | undefined> {
    return this.#queue.add({ rotates: true }) as Promise<string | undefined>;
  }

  /** It opens again if it is used again. */
  async close(): Promise<void> {
    await this.#queue.idle();
    this.#lock.close();
  }

  /** The records are written just before the store commits, and are taken back if it does not. */
  async #write(jobs: readonly LogJob[]): Promise<Settled[]> {
    const writer = this.#explaining(() => new LogWriter(this.file, this.#loadKey()));
    const write = (entries: readonly AuditEntry[]): void => this.#explaining(() => writer.write(entries));
    const store = jobs[0]?.store;
    let outcomes: Settled[] = jobs.map(() => ({ value: undefined }));
    let head: LogHead;
    try {
      if (store) outcomes = await commitTogether(store, jobs, write);
      else write(jobs.flatMap((job) => ("entry" in job ? [job.entry] : [])));
      head = await writer.sign().catch((cause) => this.#fail(cause));
    } catch (error) {
      await writer.takeBack();
      throw error;
    } finally {
      writer.close();
    }
    const isDue = head.bytes >= this.#rotateBytes || jobs.some((job) => "rotates" in job);
    if (!isDue || head.records === (head.rotated ?? 0)) return outcomes;
    const rotation = this.#rotate(head);
    return outcomes.map((outcome, index) => ("rotates" in (jobs[index] as LogJob) ? rotation : outcome));
  }

  /** A failure denies no call. The next batch tries again. */
  #rotate(head: LogHead): Settled {
    try {
      return { value: this.#explaining(() => rotate(this.file, this.#loadKey(), head)) };
    } catch (error) {
      return { error };
    }
  }

  #loadKey(): string {
    this.#key ||= loadKey("sign");
    return this.#key;
  }

  #explaining<T>(work: () => T): T {
    try {
      return work();
    } catch (cause) {
      return this.#fail(cause);
    }
  }

  #fail(cause: unknown): never {
    const advice =
      cause instanceof BrokenLog
        ? ". To begin a new log, move it aside with its head and its earlier files. Sessions keep their state."
        : "";
    throw new Error(`The audit log ${this.file} cannot be written: ${(cause as Error).message}${advice}`, { cause });
  }
}

async function commitTogether(
  store: Store,
  jobs: readonly LogJob[],
  write: (entries: AuditEntry[]) => void,
): Promise<Settled[]> {
  const outcomes = await store.transact(
    (transaction) => jobs.flatMap((job) => (job.store ? [runNested(transaction, job.work)] : [])),
    (done) => write(done.flatMap((outcome) => ("value" in outcome ? [outcome.value.entry] : []))),
  );
  return outcomes.map((outcome) => ("value" in outcome ? { value: outcome.value.result } : outcome));
}

/** A hash-chained JSON Lines log that any number of processes may write to. Its signed head is `FILE.head`. */
export function auditLog(file: string, options: AuditLogOptions = {}): FileAuditLog {
  refuseUnknownOptions("auditLog", options, { key: true, rotateBytes: true });
  return new FileAuditLog(resolve(file), options);
}
