import { isIP } from "node:net";
import type { createClient } from "redis";
import type { Login, RedisAddress, RedisEndpoint } from "./address.js";

// A write and the WAIT after it must travel on one connection, and a write whose answer was lost must never be sent
// again. The client's own Sentinel and Cluster modes promise neither, so they are asked here only where the primary is.

export type RedisClient = ReturnType<typeof createClient>;
export type Info = Readonly<Record<string, string | undefined>>;

export interface Primary {
  readonly client: RedisClient;
  readonly info: Info;
  /** Sentinel knows of a live replica that it could promote, whether or not the primary can reach it. */
  readonly hasSuccessor?: boolean;
}

type ClusterNode = [host: string | null, port: number];
type SlotRange = [first: number, last: number, primary: ClusterNode, ...replicas: ClusterNode[]];

const MOST_KNOWN = 6;

export async function readInfo(client: RedisClient, ...section: string[]): Promise<Info> {
  const text = await client.sendCommand<string>(["INFO", ...section]);
  return Object.fromEntries(Array.from(text.matchAll(/^(\w+):(.*)$/gm), ([, name, value]) => [name, value]));
}

function isLiveReplica(fields: string[]): boolean {
  const field = (name: string): string => fields[fields.indexOf(name) + 1] as string;
  // A former primary is listed before it has begun to follow, with no port.
  return !/s_down|disconnected/.test(field("flags")) && field("master-port") !== "0";
}

/** Finds the server that takes the writes to `key`, anew each time. */
export class PrimaryFinder {
  readonly #create: typeof createClient;
  readonly #address: RedisAddress;
  readonly #key: string;
  /** Every connection that is open or being opened, so that one to a silent server can be given up. */
  readonly #clients = new Set<RedisClient>();
  /** Nodes of a Cluster that can be asked when the seeds are down. The key's own may be listed without its replica. */
  #known: readonly RedisEndpoint[] = [];

  constructor(create: typeof createClient, address: RedisAddress, key: string) {
    this.#create = create;
    this.#address = address;
    this.#key = key;
  }

  async find(): Promise<Primary> {
    const { seeds, sentinel } = this.#address;
    const ask = (seed: RedisEndpoint): Promise<Primary> =>
      sentinel ? this.#askSentinel(seed, sentinel) : this.#ask(seed);
    const primary = await Promise.any([...seeds, ...this.#known].map(ask)).catch(({ errors }: AggregateError) => {
      throw errors[0];
    });
    this.disconnect(primary.client);
    return primary;
  }

  disconnect(except?: RedisClient): void {
    for (const client of this.#clients) {
      if (client === except) continue;
      if (client.isOpen) client.destroy();
      this.#clients.delete(client);
    }
  }

  async #ask(seed: RedisEndpoint): Promise<Primary> {
    const client = await this.#connect(seed, this.#address.login);
    const info = await readInfo(client);
    if (info.redis_mode === "sentinel") throw new Error("it is a Sentinel, so write redis+sentinel://HOST:PORT/NAME");
    if (info.cluster_enabled === "1") return this.#askCluster(client, seed);
    if (info.role === "master") return { client, info };
    return this.#open({ host: info.master_host as string, port: Number(info.master_port) });
  }

  async #askCluster(client: RedisClient, seed: RedisEndpoint): Promise<Primary> {
    const [slot, ranges] = await Promise.all([
      client.sendCommand<number>(["CLUSTER", "KEYSLOT", this.#key]),
      client.sendCommand<SlotRange[]>(["CLUSTER", "SLOTS"]),
    ]);
    const [, , ...nodes] = ranges.find(([first, last]) => first <= slot && slot <= last) ?? [];
    if (nodes.length === 0) throw new Error(`no node of the Cluster serves the slot ${slot}`);
    const all = [...nodes, ...ranges.map(([, , primary]) => primary)];
    const distinct = new Map(all.map(([host, port]) => [`${host}:${port}`, { host: host || seed.host, port }]));
    this.#known = [...distinct.values()].slice(0, MOST_KNOWN);
    return this.#open(this.#known[0] as RedisEndpoint);
  }

  async #askSentinel(seed: RedisEndpoint, { name, login }: NonNullable<RedisAddress["sentinel"]>): Promise<Primary> {
    const client = await this.#connect(seed, login);
    const found = await client.sendCommand<[string, string] | null>(["SENTINEL", "GET-MASTER-ADDR-BY-NAME", name]);
    if (!found) throw new Error(`Sentinel knows no primary named ${JSON.stringify(name)}`);
    const replicas = await client.sendCommand<string[][]>(["SENTINEL", "REPLICAS", name]);
    const primary = await this.#open({ host: found[0], port: Number(found[1]) });
    return { ...primary, hasSuccessor: replicas.some(isLiveReplica) };
  }

  async #open(endpoint: RedisEndpoint): Promise<Primary> {
    const client = await this.#connect(endpoint, this.#address.login);
    const info = await readInfo(client);
    if (info.role !== "master") throw new Error(`${endpoint.host}:${endpoint.port} is not the primary`);
    return { client, info };
  }

  async #connect(endpoint: RedisEndpoint, login: Login): Promise<RedisClient> {
    const { tls, seeds } = this.#address;
    // Node sends no SNI unless told to. A server that was found by its number goes by the name in the address.
    const servername = tls?.servername ?? [endpoint, ...seeds].find(({ host }) => !isIP(host))?.host;
    const socket = { ...endpoint, reconnectStrategy: false as const };
    const client = this.#create({
      ...login,
      RESP: 2,
      disableOfflineQueue: true,
      commandOptions: { timeout: undefined },
      socket: tls ? { ...socket, ...tls, servername, tls: true } : socket,
    }) as unknown as RedisClient;
    // Each failure also rejects the command that met it.
    client.on("error", () => {});
    this.#clients.add(client);
    await client.connect();
    return client;
  }
}
