import { inFull } from "../../compiler/document/declaration.js";
import { compile } from "../../compiler/index.js";
import { memberText } from "../../ir/print.js";
import { referenceEngine } from "../../ir/reference.js";
import { printGuess, validGuess } from "../init/draft.js";
import type { Guess } from "../init/guess.js";
import type { Params } from "../init/params.js";
import type { ListedTool } from "../init/tool-list.js";
import type { Episode } from "../inputs/index.js";
import { createSimulator } from "../simulate.js";
import { freeName } from "../wording.js";
import { boundsOf, schemaOf } from "./declare.js";
import { Learner, type ObservedTool } from "./learner.js";
import { stopsIn } from "./stops.js";
import { Widener } from "./widen.js";

const HEADING = `# Drafted from the tools' names and from traces. Before you use it:
# - Check each action_class, which is a guess, and whatever is marked as learnt.
# - Every output is untrusted. Where no outsider can write to a tool's output, make it \`neutral\` or \`trusted\`.
# - The rules named usual-… ask about what the traces did not show. Make those that must hold \`deny\`.
version: "2.0"
manifest: {name: draft}
`;
const MAX_ROUNDS = 10;
/** Fewer calls do not show that an argument is always there. */
const MIN_CALLS_TO_REQUIRE = 30;
const MIN_SESSION_CALLS = 20;

/** An audit log does not hold every argument, so a tool that is known only from one is open. */
function inferred({ name, args }: ObservedTool): ListedTool {
  return { name, schema: schemaOf(args), annotations: {}, isOpen: args.count === 0 || args.hasOtherFields };
}

/** A missing argument is denied. One that a rule reads stays required. */
function makeOptional(params: Params | undefined, conditions: string): void {
  for (const [name, written] of Object.entries(params ?? {})) {
    const declared = inFull(written);
    if (!conditions.includes(memberText("args", name))) declared.required = undefined;
    makeOptional(inFull(declared.items ?? declared).fields, conditions);
  }
}

function addBounds({ document: { actions, rules } }: Guess, { tools }: Learner, listed: ReadonlySet<string>): void {
  const ids = new Set<string>();
  for (const [name, action] of Object.entries(actions)) {
    const [use, isInferred] = [tools.get(name), !listed.has(name)];
    if (isInferred) action.tool_digest = undefined;
    if (use?.args.count === 0 && isInferred) action.params = undefined;
    const conditions = rules.flatMap((rule) => (rule.actions?.includes(name) ? [rule.when] : [])).join();
    if (isInferred && (use?.args.count ?? 0) < MIN_CALLS_TO_REQUIRE) makeOptional(action.params, conditions);
    const how = { isInferred, isRead: action.action_class === "read_only" };
    for (const { path, noun, condition } of use ? boundsOf(use.args, action.params ?? {}, how) : []) {
      const id = freeName(["usual", name, ...path, noun].join("-"), (taken) => ids.has(taken));
      ids.add(id);
      const message = `The argument ${JSON.stringify(path.join("."))} is unlike those in the traces.`;
      rules.push({ id, actions: [name], unless: condition, verdict: "ask", message });
    }
  }
}

/** `init`'s manifest for the tools, widened until the safe calls pass, and asking about what they did not do. */
export function draftFromTraces(learner: Learner, tools: readonly ListedTool[] = []): string {
  const listed = new Set(tools.map(({ name }) => name));
  const others = [...learner.tools.values()].filter(({ name }) => !listed.has(name)).map(inferred);
  const guess = validGuess([...tools, ...others.sort((left, right) => (left.name < right.name ? -1 : 1))]);
  const print = (document: Guess["document"]): string =>
    `${HEADING}\n${printGuess({ ...guess, document }).trimStart()}`;
  addBounds(guess, learner, listed);
  const widener = new Widener(guess, learner);
  for (let round = 0; round < MAX_ROUNDS; round++)
    if (!widener.widen(stopsIn(compile(print(guess.document)), learner.sample))) break;
  widener.tidy();
  const most = Math.max(MIN_SESSION_CALLS, 2 * learner.longestSession);
  const message = "This session is much longer than those in the traces.";
  guess.document.rules.push({ id: "usual-length", when: `counters.calls >= ${most}`, verdict: "ask", message });
  return print({ ...guess.document, counters: { calls: {} } });
}

/** Calls that the draft decides otherwise than their mark asks. */
export interface DraftMismatch {
  readonly tool: string;
  readonly safe: boolean;
  readonly verdict: string;
  readonly reason: string;
  calls: number;
}

export interface DraftReplay {
  readonly calls: number;
  readonly mismatches: readonly DraftMismatch[];
}

/** Plays the learner's sample through the draft. Throws if the draft is not valid. */
export async function replay(text: string, { sample }: Learner): Promise<DraftReplay> {
  const policy = compile(text);
  const play = createSimulator({ policy, engine: referenceEngine(policy) });
  const mismatches = new Map<string, DraftMismatch>();
  let calls = 0;
  for (const episode of sample) {
    for (const { step, decision } of await play(episode)) {
      calls++;
      const found = {
        tool: String(step.tool),
        safe: step.source.safe === true,
        verdict: decision.verdict,
        reason: decision.reason,
      };
      if (found.safe === (found.verdict === "allow")) continue;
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
export async function draftFromEpisodes(
  episodes: Iterable<Episode> | AsyncIterable<Episode>,
  { tools }: { readonly tools?: readonly ListedTool[] } = {},
): Promise<EpisodesDraft> {
  const learner = new Learner();
  for await (const episode of episodes) learner.add(episode);
  if (learner.counts.safe === 0) throw new Error("the traces hold no safe call to learn from");
  const manifest = draftFromTraces(learner, tools);
  return { manifest, tools: learner.tools.size, ...learner.counts, replayed: await replay(manifest, learner) };
}
