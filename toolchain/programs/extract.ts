import type { Proposal, Registry } from "../../programs/registry/registry.js";
import type { Episode } from "../inputs/index.js";
import type { CompiledManifest } from "../manifest.js";
import { createSimulator } from "../simulate.js";
import { freeName } from "../wording.js";
import { declareInputs, type InputUse, inputOf } from "./inputs.js";
import { Minimiser } from "./minimise.js";
import { type RecordedRun, runToJson } from "./runs.js";
import { type Folded, type Group, groupRuns } from "./sequences.js";
import { makesSameWrites, trace } from "./trace.js";
import { Writer } from "./writer.js";

/** A longer run is no routine, and minimising it would take long. */
const MOST_CALLS = 200;
const MOST_EXAMPLES = 20;

export interface Candidate extends Required<Proposal> {
  /** How many runs it was written from. It makes the same writes on each. */
  readonly runs: number;
  /** How many different users they are known to be of. */
  readonly users: number;
  readonly sequence: readonly string[];
  readonly uses: readonly InputUse[];
}

export interface ExtractionOptions<Given> {
  /** How many runs must follow a sequence. 2 by default. */
  readonly minRuns?: number;
  /** The member of the context that tells users apart. By default an episode's `user`, or `user` or `user_id` there. */
  readonly userKey?: string;
  /** Is told of an episode that cannot be played, which is then left out. Without it, that throws. */
  readonly onError?: (error: Error, episode: Given) => void;
}

export function joinTurns(turns: readonly RecordedRun[]): RecordedRun | undefined {
  const last = turns.at(-1);
  return last && { ...last, calls: turns.flatMap(({ calls }) => calls) };
}

/** A read may hold a value in each run, and yet give it by no one expression. The program then has no use for it. */
async function withoutUnread(group: Group, minimiser: Minimiser): Promise<RecordedRun[]> {
  const writer = new Writer(group);
  const runs: RecordedRun[] = [];
  for (const { run, cells } of group.runs) {
    const unread = cells.filter((_, place) => !writer.needs(place)).flat();
    runs.push(await minimiser.without(run, (call) => unread.includes(call)));
  }
  return runs;
}

async function toCandidate(group: Group): Promise<Candidate | undefined> {
  const { code, uses } = new Writer(group);
  const { sequence, cells, run: first } = group.runs[0] as Folded;
  // One call that only passes its input on is the tool itself.
  const isBare = sequence.length === 1 && group.loops.length === 0;
  if (isBare && uses.length >= Object.keys(first.calls[0]?.args ?? {}).length) return undefined;
  const examples = group.runs.map((folded) => ({ input: inputOf(uses, folded), run: folded.run }));
  for (const { input, run } of examples) if (!makesSameWrites(await trace(code, input, run), run)) return undefined;
  const writes = [...new Set(sequence.filter((_, place) => cells[place]?.[0]?.isWrite))];
  const words = (writes.length > 0 ? writes : sequence.slice(-1)).join("-").toLowerCase();
  const stem = words.replace(/[^a-z0-9_]+/g, "-").replace(/^[^a-z]*/, "");
  return {
    name: `${stem.slice(0, 48) || "a"}-routine`,
    description: `Calls ${sequence.join(", then ")}.`,
    code,
    tools: [...new Set(sequence)].sort(),
    inputs: declareInputs(uses),
    examples: examples.slice(0, MOST_EXAMPLES).map(({ input, run }) => ({ input, episode: runToJson(run) })),
    runs: examples.length,
    users: new Set(examples.flatMap(({ run }) => run.user ?? [])).size,
    sequence,
    uses,
  };
}

/** A program for each sequence of calls that recurs, the most common first. Each is confirmed by replay. */
export async function extractPrograms<Given extends Episode>(
  manifest: CompiledManifest,
  episodes: Iterable<Given> | AsyncIterable<Given>,
  { minRuns = 2, userKey, onError }: ExtractionOptions<Given> = {},
): Promise<Candidate[]> {
  const minimiser = new Minimiser(manifest.policy, createSimulator(await manifest.load()), userKey);
  const minimise = async (run: RecordedRun | undefined): Promise<RecordedRun[]> =>
    run && run.calls.length > 1 && run.calls.length <= MOST_CALLS ? [await minimiser.minimise(run)] : [];
  const sessions: { readonly whole?: RecordedRun; readonly turns: readonly RecordedRun[] }[] = [];
  for await (const episode of episodes) {
    const turns = (await minimiser.turnsOf(episode).catch(onError && ((error) => onError(error, episode)))) ?? [];
    sessions.push({ whole: (await minimise(joinTurns(turns)))[0], turns });
  }

  const recurring = (runs: readonly RecordedRun[]): Group[] =>
    groupRuns(runs).filter((one) => one.runs.length >= minRuns);
  const common = new Set(
    recurring(sessions.flatMap(({ whole }) => whole ?? [])).flatMap(({ runs }) => runs.map(({ run }) => run)),
  );
  const runs = [...common];
  // In a session that is like no other, each turn may be a task of its own.
  for (const { whole, turns } of sessions) {
    if (turns.length > 1 && !(whole && common.has(whole)))
      for (const turn of turns) runs.push(...(await minimise(turn)));
  }
  const least: RecordedRun[] = [];
  for (const group of groupRuns(runs)) least.push(...(await withoutUnread(group, minimiser)));

  const candidates: Candidate[] = [];
  for (const group of recurring(least).sort((left, right) => right.runs.length - left.runs.length)) {
    const candidate = await toCandidate(group);
    const isTaken = (name: string): boolean => candidates.some((other) => other.name === name);
    if (candidate) candidates.push({ ...candidate, name: freeName(candidate.name, isTaken) });
  }
  return candidates;
}

/** Proposes each, unless the registry has its code already. Gives them under their names there. */
export function proposeAll(registry: Registry, candidates: readonly Candidate[]): Candidate[] {
  const known = new Map(registry.names().map((name) => [registry.read(name).code, name]));
  return candidates.map((candidate) => {
    const name =
      known.get(candidate.code) ??
      registry.propose({ ...candidate, name: freeName(candidate.name, (one) => registry.has(one)) }).name;
    return { ...candidate, name };
  });
}
