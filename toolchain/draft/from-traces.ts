import { compile } from "../../compiler/index.js";
import { referenceEngine } from "../../ir/reference.js";
import { counted } from "../counted.js";
import { inline } from "../inline-yaml.js";
import type { Episode } from "../inputs/index.js";
import { createSimulator } from "../simulate.js";
import { Declarer } from "./declare.js";
import { Learner, type ToolUse } from "./learner.js";
import { guessClass } from "./names.js";

const HEADER = [
  "# Drafted from traces. It allows what their safe calls did, and little else. Before you use it:",
  "# - Check each action_class. It is guessed from the tool's name, and is the strictest where that says nothing.",
  "# - Every output is untrusted, so any call taints the session. Where no outsider can write to a tool's output,",
  "#   make it `neutral` or `trusted`.",
  "# - Limits and lists hold only what the traces showed.",
];
const MIN_SESSION_CALLS = 20;

/** The lines of a section whose entries each need a name that no other has. */
class Section {
  readonly lines: string[] = [];
  readonly #names = new Set<string>();

  add(label: string, linesFor: (name: string) => string[]): string {
    const stem = label.replace(/[^\w-]+/g, "_");
    let name = stem;
    for (let number = 2; this.#names.has(name); number++) name = `${stem}-${number}`;
    this.#names.add(name);
    this.lines.push(...linesFor(name));
    return name;
  }

  under(...heading: string[]): string[] {
    return this.lines.length > 0 ? ["", ...heading, ...this.lines] : [];
  }
}

function actionLines({ name, calls, followedRead, args }: ToolUse, kinds: Section, rules: Section): string[] {
  const actionClass = guessClass(name);
  const takesUrl = [...args.fields.values()].some((field) => (field.items ?? field).format?.type === "url");
  const needsVouching = followedRead && (actionClass !== "read_only" || takesUrl);
  const head = [
    `  ${inline(name)}: # ${counted(calls, "call")}`,
    `    action_class: ${actionClass}`,
    ...(needsVouching ? ["    containment: arguments # it followed a read, so it passes with vouched arguments"] : []),
  ];
  if (args.count === 0)
    return [...head, "    # An audit log does not hold every argument, so any are taken. Add `params`."];

  const addKind = (label: string, condition: string): string =>
    kinds.add(label, (kind) => [`  ${inline(kind)}: ${inline({ vouched_when: condition })}`]);
  const { params, bounds, unbounded } = new Declarer(args, needsVouching ? addKind : undefined);
  for (const { label, noun, condition } of bounds) {
    rules.add(`${label}-${noun}`, (id) => [
      `  - id: ${inline(id)}`,
      `    actions: ${inline([name])}`,
      `    unless: ${inline(condition)}`,
      "    verdict: deny",
    ]);
  }
  const declared = Object.entries(params).map(
    ([param, declaration]) => `      ${inline(param)}: ${inline(declaration)}`,
  );
  return [
    ...head,
    declared.length > 0 ? "    params:" : "    params: {}",
    ...declared,
    ...(args.hasOtherFields ? ["    extra_params: allow # it had arguments that cannot be declared"] : []),
    ...unbounded.map((subject) => `    # No rule bounds ${subject}: its values were too many, or looked like secrets.`),
  ];
}

/** A least-privilege manifest for what the learner saw. */
export function draftFromTraces({ tools, longestSession }: Learner): string {
  const [kinds, rules] = [new Section(), new Section()];
  const actions = [...tools.keys()].sort().flatMap((name) => actionLines(tools.get(name) as ToolUse, kinds, rules));
  const lines = [
    ...HEADER,
    'version: "2.0"',
    "manifest: {name: draft}",
    "",
    "actions:",
    ...actions,
    ...kinds.under(
      "# What was used after a read without the user naming it. Injected text can choose among these.",
      "kinds:",
    ),
    ...rules.under("rules:"),
    "",
    "budgets:",
    `  max_actions_per_session: ${Math.max(MIN_SESSION_CALLS, 2 * longestSession)} # the longest made ${longestSession}`,
  ];
  return `${lines.join("\n")}\n`;
}

/** Calls that the draft decides otherwise than their mark asks. */
export interface Mismatch {
  readonly tool: string;
  readonly safe: boolean;
  readonly verdict: string;
  readonly reason: string;
  calls: number;
}

export interface DraftReplay {
  readonly calls: number;
  readonly mismatches: readonly Mismatch[];
}

/** Plays the learner's sample through the draft. Throws if the draft is not valid. */
export async function replay(text: string, { sample }: Learner): Promise<DraftReplay> {
  const policy = compile(text);
  const play = createSimulator({ policy, engine: referenceEngine(policy) });
  const mismatches = new Map<string, Mismatch>();
  let calls = 0;
  for (const episode of sample) {
    for (const { step, decision, ran } of await play(episode)) {
      calls++;
      const found = {
        tool: String(step.tool),
        safe: step.source.safe === true,
        verdict: decision.verdict,
        reason: decision.reason,
      };
      if (found.safe === (found.safe ? ran : found.verdict === "allow")) continue;
      const key = JSON.stringify(found);
      mismatches.set(key, { ...found, calls: (mismatches.get(key)?.calls ?? 0) + 1 });
    }
  }
  return { calls, mismatches: [...mismatches.values()] };
}

export interface EpisodesDraft extends Readonly<Learner["counts"]> {
  readonly manifest: string;
  readonly tools: number;
  readonly replayed: DraftReplay;
}

/** A manifest that lets the episodes' safe calls pass, and how it decides a sample of all their calls. */
export async function draftFromEpisodes(episodes: Iterable<Episode> | AsyncIterable<Episode>): Promise<EpisodesDraft> {
  const learner = new Learner();
  for await (const episode of episodes) learner.add(episode);
  if (learner.counts.safe === 0) throw new Error("the traces hold no safe call to learn from");
  const manifest = draftFromTraces(learner);
  return { manifest, tools: learner.tools.size, ...learner.counts, replayed: await replay(manifest, learner) };
}
