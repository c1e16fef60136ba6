import type { Check, Runtime, Session } from "../runtime/index.js";

const MOST_HANDLES = 10_000;
/** What a check may say in a session that is gone. */
const DOUBTFUL = new Set(["SESSION_STOPPED", "ENGINE_ERROR", "INVALID_REQUEST"]);

/** Spares a call the read of who its session is, which never changes. The call itself still reads all its state. */
export class SessionHandles {
  readonly #runtime: Runtime;
  readonly #known = new Map<string, Session>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** The session may have gone since it was last found. */
  get(id: string): Session | Promise<Session> {
    return this.#known.get(id) ?? this.#find(id);
  }

  /** Throws if the session is gone. */
  async check(id: string, checkIn: (session: Session) => Promise<Check>): Promise<Check> {
    const check = await checkIn(await this.get(id));
    if (DOUBTFUL.has(check.reason)) await this.#find(id);
    return check;
  }

  async #find(id: string): Promise<Session> {
    this.#known.delete(id);
    const session = await this.#runtime.resume(id);
    if (this.#known.size >= MOST_HANDLES) this.#known.clear();
    this.#known.set(id, session);
    return session;
  }
}
