import { setTimeout as sleep } from "node:timers/promises";
import { inTime } from "../../in-time.js";
import { loadOptional } from "../../optional.js";
import type { RedisAddress } from "./address.js";
import { Replicas, requireSafe, UnsafeServer, untilWritten } from "./durability.js";
import { PrimaryFinder, type RedisClient } from "./primary.js";
import { type LuaScript, SCRIPTS } from "./scripts.js";

const ANSWER_MILLISECONDS = 5000;
/** Errors that say that a script did not run, and that the primary is worth looking for again. */
const NOT_RUN = /^(?:ERR )?(?:READONLY|MOVED|ASK|TRYAGAIN|NOSCRIPT|NOREPLICAS|NOAOF)\b/;
const RETRY_PAUSES = [0, 50, 200];

type ScriptReply = [replicasOnline: number, isSyncing: number, result: unknown];

/** Connects when needed and never queues a command, so that an outage denies calls at once and ends by itself. */
export class RedisConnection {
  readonly #address: RedisAddress;
  readonly #finder: PrimaryFinder;
  readonly #replicas: Replicas;
  readonly #barrier: string;
  #client: Promise<RedisClient> | undefined;

  private constructor(address: RedisAddress, finder: PrimaryFinder, barrier: string) {
    this.#address = address;
    this.#finder = finder;
    this.#replicas = new Replicas(address);
    this.#barrier = barrier;
  }

  /** Refuses an unsafe server. One that is down is judged when it is up. `barrier` is a key of the connection's own. */
  static async open(address: RedisAddress, barrier: string): Promise<RedisConnection> {
    const { createClient } = await loadOptional("The Redis store", "redis@6", () => import("redis"));
    const connection = new RedisConnection(address, new PrimaryFinder(createClient, address, barrier), barrier);
    try {
      await connection.#use(async () => {});
    } catch (error) {
      if (error instanceof UnsafeServer) throw error;
    }
    return connection;
  }

  /** Answers once all that the script wrote or saw would outlast a crash and a failover. */
  async run(script: LuaScript, keys: readonly string[], args: readonly string[]): Promise<unknown> {
    for (let tries = 0; ; tries++) {
      try {
        return await this.#use((client) => this.#runOn(client, script, keys, args));
      } catch (cause) {
        if (cause instanceof UnsafeServer) throw cause;
        const { message } = cause as Error;
        if (tries === RETRY_PAUSES.length || !NOT_RUN.test(message)) {
          throw new Error(`Redis cannot be used: ${message.replace(/\.$/, "") || "it is out of reach"}.`, { cause });
        }
        await sleep(RETRY_PAUSES[tries]);
      }
    }
  }

  close(): void {
    this.#client = undefined;
    this.#finder.disconnect();
  }

  async #runOn(
    client: RedisClient,
    script: LuaScript,
    keys: readonly string[],
    args: readonly string[],
  ): Promise<unknown> {
    const replicas = this.#replicas;
    const { required } = replicas;
    const demands = [`${required}`, this.#address.acceptsDataLoss ? "" : "aof"];
    const command = ["EVALSHA", script.sha, `${keys.length + 1}`, ...keys, this.#barrier, ...demands, ...args];
    // Both leave together, so waiting costs no round trip of its own.
    const [answer, waited] = [client.sendCommand<ScriptReply>(command), replicas.wait(client, required)];
    const [[online, isSyncing, result]] = await Promise.all([answer, waited]);
    if (online > 0) replicas.seen();
    if (replicas.required > required) await replicas.wait(client, replicas.required);
    if (isSyncing) await untilWritten(client);
    return result;
  }

  /** After any failure the primary is looked for anew. */
  async #use<T>(work: (client: RedisClient) => Promise<T>): Promise<T> {
    try {
      return await inTime(this.#ready().then(work), ANSWER_MILLISECONDS, "it did not answer in time");
    } catch (error) {
      this.close();
      throw error;
    }
  }

  async #ready(): Promise<RedisClient> {
    const current = this.#client;
    if (current && !(await current).isOpen && current === this.#client) this.close();
    this.#client ??= this.#connect();
    return this.#client;
  }

  async #connect(): Promise<RedisClient> {
    const primary = await this.#finder.find();
    if (!this.#address.acceptsDataLoss) requireSafe(primary.info);
    this.#replicas.meet(primary);
    await Promise.all(SCRIPTS.map(({ source }) => primary.client.sendCommand(["SCRIPT", "LOAD", source])));
    return primary.client;
  }
}
