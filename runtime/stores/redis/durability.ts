import { setTimeout as sleep } from "node:timers/promises";
import type { RedisAddress } from "./address.js";
import { type Info, type Primary, type RedisClient, readInfo } from "./primary.js";

const WAIT_MILLISECONDS = 3000;
/** A replica that has lost its link may be back at once, or be about to take over. Only after this is it gone. */
const MISSED_MILLISECONDS = 10_000;

/** The server is set up so that it could hand a tainted session back clean. */
export class UnsafeServer extends Error {
  constructor(problem: string, settings: string) {
    super(
      `This Redis ${problem}, and could hand a tainted session back clean. Run it with ${settings}, ` +
        "or accept the risk by adding ?accept-data-loss=true to its address.",
    );
  }
}

/** By INFO, since hosted servers forbid CONFIG. No key here expires, so the `volatile` policies evict none. */
export function requireSafe(info: Info): void {
  // Until it has read its append-only file, it says that it has none.
  if (info.loading === "1") throw new Error("it is still loading its data");
  if (info.aof_enabled !== "1") {
    throw new UnsafeServer("loses writes in a crash", "`appendonly yes`, and for power cuts `appendfsync always`");
  }
  if (Number(info.maxmemory) > 0 && info.maxmemory_policy?.startsWith("allkeys")) {
    throw new UnsafeServer("evicts keys when it is full", "`maxmemory-policy noeviction`");
  }
}

/** Under `appendfsync everysec`, while a sync is running, Redis answers first and writes to its file afterwards. */
export async function untilWritten(client: RedisClient): Promise<void> {
  for (let pause = 2; ; pause = Math.min(2 * pause, 50)) {
    await sleep(pause);
    const info = await readInfo(client, "persistence");
    if (info.aof_pending_bio_fsync === "0" || info.aof_buffer_length === "0") return;
  }
}

/** How many replicas a write must reach. */
export class Replicas {
  readonly #stated: number | undefined;
  #primary: string | undefined;
  #lastSeen = Number.NEGATIVE_INFINITY;

  constructor({ replicas }: RedisAddress) {
    this.#stated = replicas;
  }

  get required(): number {
    return this.#stated ?? (performance.now() - this.#lastSeen < MISSED_MILLISECONDS ? 1 : 0);
  }

  /** A replica that has taken over is not expected to have one of its own. */
  meet({ info, hasSuccessor }: Primary): void {
    if (info.run_id !== this.#primary) this.#lastSeen = Number.NEGATIVE_INFINITY;
    this.#primary = info.run_id;
    if (hasSuccessor || Object.values(info).some((value) => value?.includes("state=online"))) this.seen();
  }

  seen(): void {
    this.#lastSeen = performance.now();
  }

  /** For all that was sent on this connection before. */
  async wait(client: RedisClient, count: number): Promise<void> {
    if (count === 0) return;
    const reached = await client.sendCommand<number>(["WAIT", `${count}`, `${WAIT_MILLISECONDS}`]);
    if (reached < count) throw new Error("a replica did not confirm the write in time");
  }
}
