import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@modelcontextprotocol/client";
import { getOrInsert } from "../../ir/maps.js";

type End = () => Promise<unknown>;

const FIRST_PAUSE_MILLISECONDS = 250;
const LONGEST_PAUSE_MILLISECONDS = 30_000;

/** Listens until it is ended, and opens the stream again whenever that drops. */
async function keepListening(client: Client, filter: Parameters<Client["listen"]>[0]): Promise<End> {
  let stream = await client.listen(filter);
  let isEnded = false;
  const reopen = async (): Promise<void> => {
    let pause = FIRST_PAUSE_MILLISECONDS;
    while ((await stream.closed) === "remote") {
      await sleep(pause, undefined, { ref: false });
      if (isEnded) return;
      pause = Math.min(2 * pause, LONGEST_PAUSE_MILLISECONDS);
      stream = await client.listen(filter).catch(() => stream);
      if (isEnded) return stream.close();
    }
  };
  // It fails only in closing a stream that nobody wants.
  reopen().catch(() => {});
  return () => {
    isEnded = true;
    return stream.close();
  };
}

/** A new server tells of changes only those who listen. An old one tells everybody. */
export async function listenForChanges(client: Client): Promise<void> {
  const { tools, prompts, resources } = client.getServerCapabilities() ?? {};
  const filter = {
    toolsListChanged: tools?.listChanged,
    promptsListChanged: prompts?.listChanged,
    resourcesListChanged: resources?.listChanged,
  };
  if (Object.values(filter).some(Boolean)) await keepListening(client, filter);
}

/** The resources that the client watches, each subscribed to once however many of its requests name it. */
export class Subscriptions {
  readonly #client: Client;
  readonly #watched = new Map<string, { holders: number; end: Promise<End> }>();
  readonly #held = new Map<unknown, readonly string[]>();

  constructor(client: Client) {
    this.#client = client;
  }

  async add(holder: unknown, uris: readonly string[]): Promise<void> {
    if (this.#held.has(holder)) return;
    this.#held.set(holder, uris);
    const subscribed = uris.map((uri) => {
      const watched = getOrInsert(this.#watched, uri, () => ({ holders: 0, end: this.#subscribe(uri) }));
      watched.holders++;
      return watched.end;
    });
    try {
      await Promise.all(subscribed);
    } catch (error) {
      await this.remove(holder);
      throw error;
    }
  }

  async remove(holder: unknown): Promise<void> {
    const ended = (this.#held.get(holder) ?? []).map(async (uri) => {
      const watched = this.#watched.get(uri);
      if (!watched || --watched.holders > 0) return;
      this.#watched.delete(uri);
      await (await watched.end)();
    });
    this.#held.delete(holder);
    await Promise.allSettled(ended);
  }

  async #subscribe(uri: string): Promise<End> {
    const client = this.#client;
    if (client.getProtocolEra() === "modern") return keepListening(client, { resourceSubscriptions: [uri] });
    await client.subscribeResource({ uri });
    return () => client.unsubscribeResource({ uri });
  }
}
