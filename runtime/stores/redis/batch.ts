import { randomBytes } from "node:crypto";
import { getOrInsert } from "../../../ir/maps.js";
import type { Settled } from "../../files/write-queue.js";
import { REGISTRATION_PREFIX, REGISTRY, SESSION_SPACE, SessionGone, SHARED } from "../../registry.js";
import type { Json } from "../../state.js";
import { BufferedTransaction } from "../buffered.js";
import type { Transaction } from "../store.js";
import { type StoredValue, valueIn } from "../stored-value.js";
import { ABSENT, type Cache, type CachedSpace } from "./cache.js";
import type { RedisConnection } from "./connection.js";
import { fieldOf, isOrdered } from "./layout.js";
import { COMMIT, REWOUND } from "./scripts.js";

/** A space as one batch uses it. */
interface BatchSpace {
  readonly cached: CachedSpace;
  /** From 1, as Lua counts. */
  readonly number: number;
  /** What the batch's earlier attempts will have done to it, if they commit. */
  readonly written: Map<string, StoredValue>;
  isDropped: boolean;
  /** Redis answered with all of it. */
  isWhole?: boolean;
}

type FieldAccess = readonly [part: BatchSpace, field: string, cell: StoredValue];

/** One run of a transaction's work, on guesses. */
export interface TransactionAttempt {
  readonly outcome: Settled;
  readonly reads: ReadonlyMap<string, FieldAccess>;
  readonly writes: readonly FieldAccess[];
  readonly drops: readonly BatchSpace[];
}

/** What Redis says of a space. `told` is fields and texts in turn, as they were before the batch. */
interface News {
  readonly revision?: string;
  readonly isWhole?: boolean;
  readonly told?: readonly string[];
}

const cellName = (space: string, key: string): string => `${space.length}:${space}${key}`;

function flatten(accesses: Iterable<FieldAccess>): (number | string)[] {
  const flat = [];
  for (const [{ number }, field, { text }] of accesses) flat.push(number, field, text);
  return flat;
}

/** Transactions that share a round trip. Each commits or fails by itself. */
export class Batch {
  readonly #cache: Cache;
  readonly #parts = new Map<string, BatchSpace>();
  readonly #attempts: TransactionAttempt[] = [];

  constructor(cache: Cache) {
    this.#cache = cache;
    // Any check may come to read these, so every round trip brings their changes along.
    for (const space of [SHARED, "approvals"]) this.#part(space);
  }

  attempt(work: (transaction: Transaction) => unknown): TransactionAttempt {
    const reads = new Map<string, FieldAccess>();
    const draft = new BufferedTransaction((space, key) => this.#read(reads, space, key));
    try {
      const value = work(draft);
      const writes: FieldAccess[] = [];
      for (const [space, changes] of draft.changes) {
        for (const [key, changed] of changes) {
          writes.push([this.#part(space), fieldOf(space, key), { text: JSON.stringify(changed) ?? "" }]);
        }
      }
      return { outcome: { value }, reads, writes, drops: Array.from(draft.dropped, (space) => this.#part(space)) };
    } catch (error) {
      // A wrong guess may be all that went wrong, so the error too stands only if the reads hold.
      return { outcome: { error }, reads, writes: [], drops: [] };
    }
  }

  add(attempt: TransactionAttempt): void {
    this.#attempts.push(attempt);
    for (const part of attempt.drops) {
      part.written.clear();
      part.isDropped = true;
    }
    for (const [part, field, cell] of attempt.writes) part.written.set(field, cell);
  }

  /** Whether an attempt writes nothing, and read only what Redis gave in answer to `failed` in the batch `earlier`. */
  needsNoCommit({ reads, writes, drops }: TransactionAttempt, earlier: Batch, failed: TransactionAttempt): boolean {
    if (writes.length + drops.length > 0) return false;
    return Array.from(reads).every(([name, [{ cached, written, isDropped }, field]]) => {
      const isFresh = failed.reads.has(name) || earlier.#parts.get(cached.name)?.isWhole;
      return isFresh && !isDropped && !written.has(field);
    });
  }

  /** Whether each attempt committed. The cache then has all that the others read as it really is. */
  async commit(connection: RedisConnection): Promise<boolean[]> {
    this.#cache.trim();
    const parts = [...this.#parts.values()];
    const keys: string[] = [];
    const spaces = parts.map(({ cached: { name, keys: own, revision, isWarm } }) => ({
      key: keys.push(...own) - own.length + 1,
      revision,
      isWarm,
      isOrdered: isOrdered(name),
      isSession: name.startsWith(SESSION_SPACE),
    }));
    const transactions = this.#attempts.map(({ reads, writes, drops }) => [
      flatten(reads.values()),
      flatten(writes),
      drops.map(({ number }) => number),
    ]);
    const plan = JSON.stringify([randomBytes(6).toString("hex"), spaces, transactions]);
    const [committed, news]: [boolean[], News[]] = JSON.parse((await connection.run(COMMIT, keys, [plan])) as string);

    for (const [index, part] of parts.entries()) learn(part, news[index] as News);
    for (const [index, { writes, drops }] of this.#attempts.entries()) {
      if (!committed[index]) continue;
      for (const { cached } of drops) cached.clear();
      for (const [{ cached }, field, cell] of writes) cached.set(field, cell);
    }
    return committed;
  }

  #read(reads: Map<string, FieldAccess>, space: string, key: string): Json | undefined {
    const name = cellName(space, key);
    let read = reads.get(name);
    if (!read) {
      const [part, field] = [this.#part(space), fieldOf(space, key)];
      read = [part, field, part.written.get(field) ?? (part.isDropped ? ABSENT : part.cached.get(field))];
      reads.set(name, read);
      // Whoever looks for a session reads its state and the kill switch next.
      if (space === REGISTRY && key.startsWith(REGISTRATION_PREFIX) && read[2] === ABSENT) {
        this.#part(SESSION_SPACE + key.slice(REGISTRATION_PREFIX.length));
        this.#read(reads, SHARED, "control");
      }
    }
    const value = valueIn(read[2]);
    if (value === REWOUND && key === "head" && space.startsWith(SESSION_SPACE)) {
      const id = JSON.stringify(space.slice(SESSION_SPACE.length));
      throw new SessionGone(`The session ${id} went back in time: Redis has lost some of its state.`);
    }
    return value;
  }

  #part(space: string): BatchSpace {
    return getOrInsert(this.#parts, space, () => {
      return { cached: this.#cache.use(space), number: this.#parts.size + 1, written: new Map(), isDropped: false };
    });
  }
}

function learn(part: BatchSpace, { revision, isWhole, told = [] }: News): void {
  const { cached } = part;
  part.isWhole = isWhole;
  if (isWhole) cached.clear();
  for (let at = 0; at < told.length; at += 2) {
    const [field, text] = [told[at] as string, told[at + 1] as string];
    if (cached.get(field).text !== text) cached.set(field, { text });
  }
  cached.revision = revision;
  cached.isWarm = true;
}
