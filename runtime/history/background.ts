import type { Store } from "../stores/store.js";

const underWay = new WeakMap<Store, Promise<void>>();

/** Starts work after what is under way on the store. Nobody waits for it, so what it fails at is left for next time. */
export function inBackground(store: Store, work: () => Promise<void>): void {
  underWay.set(
    store,
    backgroundOf(store)
      .then(work)
      .catch(() => {}),
  );
}

export async function backgroundOf(store: Store): Promise<void> {
  await underWay.get(store);
}
