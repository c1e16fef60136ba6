import { refuseUnknownOptions } from "../../ir/options.js";
import type { Json } from "../state.js";
import { BufferedTransaction } from "./buffered.js";
import { redisConnection } from "./redis-connection.js";
import { inRange, type KeyRange, type Store, type Transaction } from "./store.js";

export interface RedisOptions {
  /** Such as `redis://user:password@host:6379/0`, or `rediss://` for TLS. */
  readonly url: string;
  /** Keeps apart deployments that share a server. */
  readonly prefix?: string;
}

// A space is a hash, so that Redis loses all of a session or none of it. Fields and values are JSON, and "" is absence.
// The script writes only if every read still holds. Otherwise it answers with what is there now.
const COMMIT = `
local reads, writes, drops = unpack(cjson.decode(ARGV[1]))
local current, same = {}, true
for index, read in ipairs(reads) do
  current[index] = redis.call('HGET', KEYS[read[1]], read[2]) or ''
  if current[index] ~= read[3] then same = false end
end
if not same then return current end
for _, write in ipairs(writes) do
  if write[3] == '' then redis.call('HDEL', KEYS[write[1]], write[2])
  else redis.call('HSET', KEYS[write[1]], write[2], write[3]) end
end
for _, drop in ipairs(drops) do redis.call('DEL', KEYS[drop]) end
return 0`;
const ENTRIES = "return redis.call('HGETALL', KEYS[1])";
const CONTENTION_MILLISECONDS = 10_000;

interface Cell {
  readonly space: string;
  readonly key: string;
  text: string;
  value?: Json;
}

/** State that a fleet shares. Transactions are optimistic: they hold no lock, so a dead process stalls nobody. */
export async function redisStore(options: RedisOptions): Promise<Store> {
  refuseUnknownOptions("redisStore", options, { url: true, prefix: true });
  const { url, prefix = "ahc" } = options;
  const connection = await redisConnection(url);
  const hashName = (space: string): string => `{${prefix}}:${JSON.stringify(space).slice(1, -1)}`;
  let retries: Promise<unknown> = Promise.resolve();

  /** Whether the cells held and the draft was written. If not, the cells are brought up to date. */
  async function exchange(cells: readonly Cell[], draft?: BufferedTransaction): Promise<boolean> {
    const spaces: string[] = [];
    const number = (space: string): number => spaces.indexOf(space) + 1 || spaces.push(space);
    const reads = cells.map(({ space, key, text }) => [number(space), JSON.stringify(key), text]);
    const writes = [...(draft?.changes ?? [])].flatMap(([space, changes]) =>
      [...changes].map(([key, value]) => [number(space), JSON.stringify(key), JSON.stringify(value) ?? ""]),
    );
    const plan = JSON.stringify([reads, writes, [...(draft?.dropped ?? [])].map(number)]);
    const current = await connection.send(["EVAL", COMMIT, `${spaces.length}`, ...spaces.map(hashName), plan]);
    if (!Array.isArray(current)) return true;
    for (const [index, cell] of cells.entries()) {
      cell.text = current[index];
      cell.value = cell.text === "" ? undefined : JSON.parse(cell.text);
    }
    return false;
  }

  /** Runs `work` until it has missed no key, then commits. Undefined if another transaction came between. */
  async function attempt<T>(
    work: (transaction: Transaction) => T,
    cells: Map<string, Cell>,
  ): Promise<{ result: T } | undefined> {
    for (const deadline = Date.now() + CONTENTION_MILLISECONDS; Date.now() < deadline; ) {
      const known = cells.size;
      const draft = new BufferedTransaction((space, key) => {
        const name = `${space.length}:${space}${key}`;
        if (!cells.has(name)) cells.set(name, { space, key, text: "" });
        return cells.get(name)?.value;
      });
      let result: T | undefined;
      try {
        result = work(draft);
      } catch (error) {
        // A key that is not fetched yet reads as absent, which may be all that went wrong.
        if (cells.size === known) throw error;
      }
      if (cells.size > known) await exchange([...cells.values()]);
      else {
        const readOnly = draft.changes.size + draft.dropped.size === 0;
        return readOnly || (await exchange([...cells.values()], draft)) ? { result: result as T } : undefined;
      }
    }
    return undefined;
  }

  const store: Store = {
    isRemote: true,
    async transact<T>(work: (transaction: Transaction) => T): Promise<T> {
      const cells = new Map<string, Cell>();
      const deadline = Date.now() + CONTENTION_MILLISECONDS;
      let done = await attempt(work, cells);
      while (!done) {
        // Those that collided take turns, or each success would send all the others round again.
        const turn = retries.then(async () => {
          if (Date.now() > deadline) throw new Error("The state in Redis kept changing under this call.");
          await exchange([...cells.values()]);
          return attempt(work, cells);
        });
        retries = turn.catch(() => {});
        done = await turn;
      }
      return done.result;
    },
    async entries(space: string): Promise<[string, Json][]> {
      const flat = (await connection.send(["EVAL", ENTRIES, "1", hashName(space)])) as string[];
      const parsed = flat.map((text) => JSON.parse(text));
      return Array.from({ length: flat.length / 2 }, (_, index) => [parsed[2 * index], parsed[2 * index + 1]]);
    },
    async range(space: string, range: KeyRange): Promise<[string, Json][]> {
      return inRange(await this.entries(space), range);
    },
    read<T>(work: (transaction: Transaction) => T): T | Promise<T> {
      return this.transact(work);
    },
    async close(): Promise<void> {
      connection.close();
    },
  };
  return store;
}
