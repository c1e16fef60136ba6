import type { HookAnswer } from "../agents/agent.js";

const KEPT_MILLISECONDS = 30_000;

/**
 * An agent may run several of our hooks for one event: the user's and the project's, or its own and Claude Code's.
 * The event must count once, and an approval that the first has used up must hold for the rest.
 */
export class Repeats {
  readonly #answers = new Map<string, { answer: HookAnswer; hooks: Set<string>; time: number }>();

  /** What another hook was told of this event. A hook that comes again has a new event. */
  async once(event: string, hook: string, work: () => Promise<HookAnswer>): Promise<HookAnswer> {
    for (const [key, { time }] of this.#answers) {
      if (performance.now() - time < KEPT_MILLISECONDS) break;
      this.#answers.delete(key);
    }
    const known = this.#answers.get(event);
    if (known && !known.hooks.has(hook)) {
      known.hooks.add(hook);
      return known.answer;
    }
    this.#answers.delete(event);
    const answer = await work();
    // A denial uses nothing up, and an approval may have been given since.
    if (answer.verdict !== "deny")
      this.#answers.set(event, { answer, hooks: new Set([hook]), time: performance.now() });
    return answer;
  }
}
