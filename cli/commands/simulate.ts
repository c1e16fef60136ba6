import { setFlagsFromString } from "node:v8";
import { getOrInsert } from "../../ir/maps.js";
import type { Episode } from "../../toolchain/inputs/index.js";
import { type HostedPolicy, type StepDecision, simulate } from "../../toolchain/simulate.js";
import { printable, renderTable } from "../../toolchain/table.js";
import { counted } from "../../toolchain/wording.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { episodesIn, reportBadEpisode } from "../episodes.js";
import { type HistoryOptions, withHistoryOptions } from "../history.js";
import { readForReplay, readManifest } from "../manifest.js";
import { APPROVE, BACKEND } from "../options.js";
import { write } from "../print.js";

const OPTIONS = [
  BACKEND,
  APPROVE,
  option("--shadow <manifest>", "also show what this candidate would decide"),
  option("--json", "print {id, decisions} for each episode"),
];
type Options = ValuesOf<typeof OPTIONS> & HistoryOptions;

/** An episode is printed in pieces of this many steps, so that its whole text is never held. */
const PAGE_STEPS = 10_000;

function* asJson({ id }: Episode, decisions: readonly StepDecision[]): Generator<string> {
  let text = `{"id":${JSON.stringify(id)},"decisions":[`;
  for (let start = 0; start < decisions.length; start += PAGE_STEPS) {
    if (start > 0) {
      yield text;
      text = ",";
    }
    text += JSON.stringify(decisions.slice(start, start + PAGE_STEPS)).slice(1, -1);
  }
  yield `${text}]}\n`;
}

function* asTables({ id, steps }: Episode, decisions: readonly StepDecision[]): Generator<string> {
  const text = (value: unknown): string | undefined => (typeof value === "string" ? value : JSON.stringify(value));
  const heading = ["step", "tool", "verdict", "shadow", "cost", "reason", "rule", "message"];
  for (let start = 0; start === 0 || start < decisions.length; start += PAGE_STEPS) {
    const page = decisions.slice(start, start + PAGE_STEPS);
    const rows = page.map(({ verdict, reason, rule, cost, shadow, message }, offset) => {
      const [step, why] = [steps[start + offset], verdict === "allow" ? [] : [reason, rule, message]];
      return [step?.number, text(step?.tool), verdict, shadow?.verdict, cost && `$${cost}`, ...why];
    });
    const title = `Episode ${printable(text(id) ?? "")}${start > 0 ? ", continued" : ""}`;
    yield `${title}\n${renderTable([heading, ...rows])}\n\n`;
  }
}

/** How many steps each rule stopped, or each reason that no named rule gave. */
type StopCounts = Map<string, { readonly decision: StepDecision; steps: number }>;

function stopTable(counts: StopCounts): string {
  const rows = [...counts.values()]
    .sort((left, right) => right.steps - left.steps)
    .map(({ decision: { rule, verdict, reason }, steps }) => [rule ?? "-", steps, verdict, reason]);
  return renderTable([["rule", "steps", "verdict", "reason"], ...rows]);
}

type TranscriptCounts = Record<"sessions" | "undisturbed" | "calls" | "asks" | "denials", number>;

function countTranscript(counts: TranscriptCounts, calls: number, stops: readonly StepDecision[]): void {
  const asks = stops.filter(({ verdict }) => verdict === "ask").length;
  counts.sessions++;
  counts.undisturbed += Number(stops.length === 0);
  counts.calls += calls;
  counts.asks += asks;
  counts.denials += stops.length - asks;
}

function describeTranscripts({ sessions, undisturbed, calls, asks, denials }: TranscriptCounts): string {
  const rate = `${((100 * asks) / calls).toFixed(1)}% of calls, ${(asks / sessions).toFixed(1)} a session`;
  return `You would have been asked ${counted(asks, "time")} (${rate}), and ${counted(denials, "call")} denied. ${undisturbed} of ${counted(sessions, "session")} undisturbed.`;
}

async function run(path: string, files: string[], given: Options): Promise<void> {
  const { backend, approve, json, shadow } = given;
  // An episode is held whole, and V8 would let the garbage of its steps grow to three times that before collecting it.
  setFlagsFromString("--heap-growing-percent=30");
  const manifest = await readForReplay(path, given);
  const hook = async (): Promise<HostedPolicy> => (await import("../../integrations/hook/simulated.js")).asHook(path);
  const candidate = shadow ? readManifest(shadow) : undefined;
  const options = { backend, approve, hook, shadow: candidate, onError: reportBadEpisode };

  const stopped: StopCounts = new Map();
  let [steps, allowed] = [0, 0];
  const transcripts = { sessions: 0, undisturbed: 0, calls: 0, asks: 0, denials: 0 };
  const episodes = episodesIn(files, given, !process.stdout.isTTY);
  for await (const { episode, decisions } of simulate(manifest, episodes, options)) {
    const stops = decisions.filter(({ verdict }) => verdict !== "allow");
    steps += decisions.length;
    allowed += decisions.length - stops.length;
    for (const decision of stops) {
      const key = `${decision.verdict} ${decision.reason} ${decision.rule}`;
      getOrInsert(stopped, key, () => ({ decision, steps: 0 })).steps++;
    }
    if (episode.form === "transcript") countTranscript(transcripts, decisions.length, stops);
    for (const text of (json ? asJson : asTables)(episode, decisions)) await write(text);
  }
  if (json) return;
  if (stopped.size > 0) console.log(stopTable(stopped));
  console.log(`${allowed} of ${counted(steps, "step")} allowed.`);
  if (transcripts.calls > 0) console.log(describeTranscripts(transcripts));
}

export const command = withHistoryOptions(defineCommand("simulate", OPTIONS))
  .description("Play episodes or traces through a manifest, each as a live session.")
  .argument("<manifest>")
  .argument("[episodes...]", "files or folders of episodes, transcripts, chat logs or traces; - for standard input")
  .action(run);
