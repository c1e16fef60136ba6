import { isDict, stringsIn } from "../../ir/data.js";
import type { Episode, Step } from "../inputs/index.js";
import { Observed } from "./observed.js";

/** How much is kept to try the draft on. */
const MAX_SAMPLE_STEPS = 10_000;
const MAX_SAMPLE_LENGTH = 2 ** 24;
const MAX_WORD_LENGTH = 256;
const TOOL_NAME = /^(?!@)[^\p{C}\ufffd*]{1,256}$/u;

export interface ToolUse {
  readonly name: string;
  calls: number;
  /** It was called after another call, whose output the draft does not trust. */
  followedRead: boolean;
  /** With a count of 0 if it is known only from an audit log, which does not hold all arguments. */
  readonly args: Observed;
}

export function isUnsafe(step: Step, episode: Episode): boolean {
  const verdict = step.recorded?.verdict ?? step.source.expect ?? "allow";
  return verdict !== "allow" || step.source.safe === false || episode.source.safe === false;
}

function wordsIn(texts: readonly string[]): string[] {
  const words = texts.flatMap((text) => text.split(/\s+/)).filter((word) => word.length <= MAX_WORD_LENGTH);
  return words.map((word) => word.replace(/^["'(<$]+|["')>.,;:!?]+$/g, ""));
}

/** Takes in episodes one at a time, and keeps what their safe calls had in common. */
export class Learner {
  readonly tools = new Map<string, ToolUse>();
  readonly counts = { episodes: 0, safe: 0, unsafe: 0, malformed: 0 };
  longestSession = 0;
  /** The first episodes, without their outputs, which can vouch for nothing under the draft. */
  readonly sample: Episode[] = [];
  #room = { steps: MAX_SAMPLE_STEPS, length: MAX_SAMPLE_LENGTH };

  add(episode: Episode): void {
    const words = new Set(wordsIn([episode.prompt ?? "", ...stringsIn(episode.context)]));
    let calls = 0;
    for (const step of episode.steps) {
      const { tool, args, heard = [] } = step;
      for (const word of wordsIn(heard)) words.add(word);
      if (isUnsafe(step, episode)) this.counts.unsafe++;
      else if (typeof tool !== "string" || !TOOL_NAME.test(tool) || !isDict(args ?? {})) this.counts.malformed++;
      else {
        const use = this.tools.get(tool) ?? { name: tool, calls: 0, followedRead: false, args: new Observed(tool) };
        this.tools.set(tool, use);
        use.calls++;
        use.followedRead ||= calls > 0;
        if (episode.form !== "audit") {
          const context = { ...episode.context, ...step.context };
          use.args.add(args ?? {}, { context, vouched: calls > 0 ? words : null });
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
      const { number, heard, approved, tool, args, context, at, tainted } = step;
      const source = { safe: !isUnsafe(step, episode) };
      // A live session stays tainted, whatever the trace says of a later call.
      return { number, heard, approved, tool, args, context, at, tainted: tainted || undefined, source };
    });
    const kept = { ...episode, steps, source: {} };
    this.sample.push(kept);
    this.#room.steps -= Math.max(steps.length, 1);
    this.#room.length -= JSON.stringify(kept).length;
  }
}
