import type { StoredSession } from "../../runtime/registry.js";
import type { Recorder, ReportedResult, Services, Settlement } from "../../runtime/session/services.js";
import { Recording } from "./recording.js";
import { OutputThread } from "./thread.js";

/** Reads large outputs in a thread and writes them in slices, so that only their own session waits for them. */
export class LargeOutputs implements Recorder {
  readonly #thread = new OutputThread();
  readonly #underWay = new Map<string, Promise<unknown>>();

  underWay({ space }: StoredSession): Promise<unknown> | undefined {
    return this.#underWay.get(space);
  }

  async record(services: Services, stored: StoredSession, reading: ReportedResult): Promise<Settlement | undefined> {
    const recording = new Recording(services, stored, reading);
    while (this.underWay(stored)) await this.underWay(stored);
    if (!(await recording.commit())) await this.#inTurn(stored, () => recording.commitSlowly(this.#thread));
    return recording.settlement;
  }

  close(): Promise<void> {
    return this.#thread.close();
  }

  #inTurn<T>({ space }: StoredSession, work: () => Promise<T>): Promise<T> {
    const result = (this.#underWay.get(space) ?? Promise.resolve()).then(work);
    const over: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.#underWay.get(space) === over && this.#underWay.delete(space));
    this.#underWay.set(space, over);
    return result;
  }
}
