import type { StoredSession } from "../../runtime/registry.js";
import type { Recorder, ReportedResult, Services, Settlement } from "../../runtime/session/services.js";
import { type Prepared, Recording, type Task, Unprepared } from "./recording.js";
import { OutputThread } from "./thread.js";

/** After so many rounds that another process or a reload has spoilt, the output is recorded in one step. */
const MOST_ROUNDS = 3;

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
    try {
      return await recording.commit([]);
    } catch (error) {
      if (!(error instanceof Unprepared)) throw error;
      return this.#inTurn(stored, () => this.#recordSlowly(recording, error.tasks));
    }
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

  async #recordSlowly(recording: Recording, first: readonly Task[]): Promise<Settlement | undefined> {
    const prepared: Prepared[] = [];
    for (let [tasks, round] = [first, 1]; ; round++) {
      for (const task of tasks) {
        // What the thread fails at is left to the last round, which meets the fault itself if there is one.
        const ready = await recording.prepare(task, this.#thread).catch(() => undefined);
        if (ready) prepared.unshift(ready);
      }
      try {
        const settlement = await recording.commit(prepared, round === MOST_ROUNDS);
        for (const task of prepared) await recording.finish(task);
        return settlement;
      } catch (error) {
        if (!(error instanceof Unprepared)) throw error;
        tasks = error.tasks;
      }
    }
  }
}
