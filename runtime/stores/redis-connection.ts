import type { createClient } from "redis";
import { loadOptional } from "../optional.js";

type Client = ReturnType<typeof createClient>;

const ANSWER_MILLISECONDS = 5000;

export interface Connection {
  send(command: string[]): Promise<unknown>;
  close(): void;
}

/** Connects when needed and never queues a command, so that an outage denies calls at once and ends by itself. */
export async function redisConnection(url: string): Promise<Connection> {
  const redis = await loadOptional("The Redis store", "redis@6", () => import("redis"));
  let current: { readonly client: Client; readonly ready: Promise<unknown> } | undefined;

  function connect(): NonNullable<typeof current> {
    const client = redis.createClient({ url, disableOfflineQueue: true, socket: { reconnectStrategy: false } });
    // Each failure also rejects the command that met it.
    client.on("error", () => {});
    return { client: client as Client, ready: client.connect() };
  }

  function discard(client: Client | undefined): void {
    if (client?.isOpen) client.destroy();
  }

  return {
    async send(command: string[]): Promise<unknown> {
      if (!current?.client.isOpen) current = connect();
      const { client, ready } = current;
      let timer: NodeJS.Timeout | undefined;
      const late = new Promise((_, reject) => {
        timer = setTimeout(() => {
          reject(new Error("it did not answer in time"));
          discard(client);
        }, ANSWER_MILLISECONDS);
      });
      try {
        return await Promise.race([ready.then(() => client.sendCommand(command)), late]);
      } catch (cause) {
        throw new Error(`Redis cannot be used: ${(cause as Error).message || "it is out of reach"}.`, { cause });
      } finally {
        clearTimeout(timer);
      }
    },
    close: () => discard(current?.client),
  };
}
