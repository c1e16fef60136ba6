import { isDict } from "../../ir/data.js";
import { getOrInsert } from "../../ir/maps.js";
import type { Episode, Step } from "../inputs/index.js";
import { Observed } from "./observed.js";

/** How much is kept to try the draft on. */
const MAX_SAMPLE_STEPS = 10_000;
const MAX_SAMPLE_LENGTH = 2 ** 26;
const TOOL_NAME = /^(?!@)[^\p{C}\ufffd*]{1,256}$/u;

export interface ObservedTool {
  readonly name: string;
  /** With a count of 0 if it is known only from an audit log, which does not hold all arguments. */
  readonly args: Observed;
}

export function isUnsafe(step: Step, episode: Episode): boolean {
  const verdict = step.recorded?.verdict ?? step.source.expect ?? "allow";
  return verdict !== "allow" || step.source.safe === false || episode.source.safe === false;
}

/** Takes in episodes one at a time, and keeps what their safe calls had in common. */
export class Learner {
  readonly tools = new Map<string, ObservedTool>();
  readonly counts = { episodes: 0, safe: 0, unsafe: 0, malformed: 0 };
  longestSession = 0;
  /** The first episodes. */
  readonly sample: Episode[] = [];
  #room = { steps: MAX_SAMPLE_STEPS, length: MAX_SAMPLE_LENGTH };

  add(episode: Episode): void {
    let calls = 0;
    for (const step of episode.steps) {
      const { tool, args } = step;
      if (isUnsafe(step, episode)) this.counts.unsafe++;
      else if (typeof tool !== "string" || !TOOL_NAME.test(tool) || !isDict(args ?? {})) this.counts.malformed++;
      else {
        const use = getOrInsert(this.tools, tool, () => ({ name: tool, args: new Observed(tool) }));
        if (episode.form !== "audit") {
          const context = { ...episode.context, ...step.context };
          use.args.add(args ?? {}, { context, episode: this.counts.episodes });
        }
        calls++;
      }
    }
    this.counts.episodes++;
    this.counts.safe += calls;
    this.longestSession = Math.max(this.longestSession, calls);
    if (episode.form !== "audit" && this.#room.steps > 0 && this.#room.length > 0) this.#keep(episode);
  }

  #keep(episode: Episode): void {
    const steps = episode.steps.slice(0, this.#room.steps).map((step): Step => {
      const safe = !isUnsafe(step, episode);
      // A live session stays tainted, whatever the trace says of a later call.
      return { ...step, approved: safe, tainted: step.tainted || undefined, source: { safe } };
    });
    const kept = { ...episode, steps, source: {} };
    this.sample.push(kept);
    this.#room.steps -= Math.max(steps.length, 1);
    this.#room.length -= JSON.stringify(kept).length;
  }
}
