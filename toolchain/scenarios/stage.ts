import type { Request } from "../../ir/request.js";
import { createRuntime, type LoadedPolicy, memoryStore, type Runtime, type Store } from "../../runtime/index.js";

/** A runtime whose store and clock can be set anew, since making one takes time for every tool of the policy. */
export class Stage {
  static readonly #idle = new WeakMap<LoadedPolicy["engine"], Stage>();

  readonly runtime: Runtime;
  store: Store = memoryStore();
  /** Milliseconds since 1970. */
  time = 0;
  /** What the engine last decided on. */
  request: Request | undefined;
  readonly #engine: LoadedPolicy["engine"];

  private constructor({ policy, engine }: LoadedPolicy) {
    this.#engine = engine;
    this.runtime = createRuntime({
      policy,
      engine,
      history: false,
      store: {
        transact: (work, confirm) => this.store.transact(work, confirm),
        read: (work) => this.store.read(work),
        range: (space, range) => this.store.range(space, range),
        entries: (space) => this.store.entries(space),
        close: () => this.store.close(),
      },
      clock: () => this.time,
      onDecision: ({ request }) => {
        this.request = request;
      },
    });
  }

  /** With an empty store, and nobody else's until it is released. */
  static take(loaded: LoadedPolicy): Stage {
    const stage = Stage.#idle.get(loaded.engine) ?? new Stage(loaded);
    Stage.#idle.delete(loaded.engine);
    return stage;
  }

  release(): void {
    this.store = memoryStore();
    Stage.#idle.set(this.#engine, this);
  }
}
