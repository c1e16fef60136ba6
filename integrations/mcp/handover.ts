// Clients start a proxy again when its server has crashed, in the middle of a conversation. Whoever can crash the
// server must not clear the session's taint and counters that way.

import { sha256 } from "../../runtime/digest.js";
import { type Runtime, type Session, SessionGone, type SessionOptions, type Store } from "../../runtime/index.js";

const SPACE = "proxies";

/** The session of a proxy that was given no id. `identity` is the same for the proxy that is started in its place. */
export class Handover {
  readonly #store: Store;
  readonly #key: string;

  constructor(store: Store, identity: unknown) {
    this.#store = store;
    this.#key = sha256(JSON.stringify(identity));
  }

  /** One that was left, unless it has ended since, or else a new one. */
  async open(runtime: Runtime, options: SessionOptions): Promise<Session> {
    const id = await this.#change((left) => left.pop());
    if (id === undefined) return runtime.open(options);
    return runtime.resume(id).catch((error: unknown) => {
      if (error instanceof SessionGone) return runtime.open(options);
      throw error;
    });
  }

  async leave({ id }: Session): Promise<void> {
    await this.#change((left) => left.push(id));
  }

  async #change<Result>(change: (left: string[]) => Result): Promise<Result> {
    return this.#store.transact((transaction) => {
      const space = transaction.space(SPACE);
      const left = [...((space.get(this.#key) ?? []) as string[])];
      const result = change(left);
      if (left.length > 0) space.set(this.#key, left);
      else space.delete(this.#key);
      return result;
    });
  }
}
