import { queriesOf } from "../../analysis/sessions.js";
import type { Subject } from "../../analysis/subject.js";
import type { Counter, CounterUpdate, FactQuery } from "../../ir/action.js";
import { candidateValues } from "../../ir/candidates.js";
import { and, equals, less, literal, not, or, TRUE } from "../../ir/construct.js";
import { type Dict, member } from "../../ir/data.js";
import { evaluate } from "../../ir/evaluate.js";
import type { Expression, Scalar } from "../../ir/expression.js";
import { definitionsOf } from "../../ir/policy.js";
import type { Request } from "../../ir/request.js";
import { endOfPeriod } from "../../parsed/time.js";
import type { Comparison, Pair } from "./comparison.js";
import { isCounted } from "./counting.js";
import type { CalledBy, WrittenEpisode, WrittenStep } from "./findings.js";
import { recordSteps } from "./record-steps.js";
import type { Region } from "./regions.js";
import {
  callersFor,
  findRequest,
  findStep,
  findTaintingStep,
  leavesOf,
  MAX_TRIED,
  repeated,
  stepOf,
  withLeaf,
} from "./steps.js";

// Turns a request with answers in it into episodes in which a session may come to give such answers.

/** What a counter must hold under a key. */
interface Figure {
  readonly side: number;
  readonly counter: Counter;
  readonly key: Scalar | undefined;
  readonly value: Scalar;
}

/** The calls to try where one call cannot bring a sum to its figure. */
const PARTS = [1, 2, 10, 100, 1000];
/** When the policies do not read the clock, any start will do. */
const START_SECONDS = 1_700_000_000;
const PHRASE = "one two three four five six seven eight nine ten eleven twelve";

function figuresOf(query: FactQuery, subject: Subject, side: number, request: Request): Figure[] {
  if (!("counter" in query)) return [];
  const counter = subject.policy.counters.find(({ id }) => id === query.counter) as Counter;
  const answer = member(request.sessionFacts?.answers, query.id);
  const scope = { request, definitions: definitionsOf(subject.policy) };
  const entries =
    query.kind === "counter"
      ? [{ key: query.key ? candidateValues(query.key, scope)[0] : undefined, value: answer }]
      : ((answer ?? []) as unknown[]).map((entry) => (query.kind === "seen" ? { key: entry, value: 1 } : entry));
  return (entries as Pick<Figure, "key" | "value">[])
    .filter(({ value }) => (counter.measure === "last" ? value != null : value))
    .map((entry) => ({ ...entry, side, counter }));
}

async function stepsToReach(
  comparison: Comparison,
  caller: CalledBy,
  figure: Figure,
  request: Request,
): Promise<WrittenStep[]> {
  const { side, counter, key } = figure;
  const subject = comparison.subjects[side] as Subject;
  const updateOf = ({ actions }: Pair): CounterUpdate | undefined =>
    actions[side]?.updates.find((update) => update.counter === counter.id && update.effect === "add");
  const isOwn = ({ region }: Pair): boolean => region.label === request.tool;
  const feeders = comparison.pairs.filter(updateOf).sort((a, b) => Number(isOwn(b)) - Number(isOwn(a)));
  const feed = (test: (value: Expression) => Expression): Promise<WrittenStep | undefined> =>
    findStep(comparison, feeders, caller, (pair) => {
      const update = updateOf(pair) as CounterUpdate;
      return subject.intern(and(isCounted(update, key), update.value ? test(update.value) : TRUE));
    });
  const own = feeders[0] && isOwn(feeders[0]) ? updateOf(feeders[0])?.value : null;
  const ownPart =
    own && counter.measure === "sum" ? evaluate(subject.intern(own), { request, definitions: new Map() }) : 0;
  for (const parts of counter.measure === "sum" ? PARTS : [1]) {
    const share = ((figure.value as number) - Math.max(0, ownPart as number)) / parts;
    if (counter.measure === "sum" && share <= 0) return [];
    const step = await feed((value) =>
      counter.measure === "last"
        ? equals(value, literal(figure.value))
        : or(
            equals(value, literal(Number(share.toPrecision(12)))),
            and(literal(parts > 1), not(less(value, literal(share))), less(value, literal(share + 1))),
          ),
    );
    if (step) return repeated(step, counter.measure === "count" ? (figure.value as number) : parts);
  }
  return [];
}

/** The calls that give the session the request's counters, records, taint and data. */
export async function stepsBefore(
  comparison: Comparison,
  region: Region,
  request: Request,
  caller: CalledBy,
  preferredSource?: string,
): Promise<WrittenStep[]> {
  const queries = comparison
    .served(region)
    .flatMap((served, side) => queriesOf(served).map((query) => ({ query, subject: served.subject, side })));
  const runs = new Map<string, WrittenStep[]>();
  for (const figure of queries.flatMap(({ query, subject, side }) => figuresOf(query, subject, side, request))) {
    const steps = await stepsToReach(comparison, caller, figure, request);
    // Both policies often count the same calls.
    const key = JSON.stringify(steps[0]);
    if (steps.length > (runs.get(key)?.length ?? 0)) runs.set(key, steps);
  }
  const reads: (WrittenStep | undefined)[] = await recordSteps(comparison, caller, request, queries, preferredSource);
  for (const held of request.data ?? []) {
    const readers = comparison.pairs.filter(({ actions }) => actions.some(({ output }) => output.data.includes(held)));
    reads.push(await findStep(comparison, readers, caller));
  }
  const traced = queries.flatMap(({ query }) =>
    query.kind === "copied" || query.kind === "derivation"
      ? leavesOf(member(request.sessionFacts?.answers, query.id))
      : [],
  );
  if (request.taint?.length || traced.length > 0) {
    const channels = [...(request.taint ?? []), ...traced.map((node) => String(node).replace(/^channel:/, ""))];
    const read = await findTaintingStep(comparison, caller, channels);
    reads.push(read && { ...read, output: traced.length > 0 ? leavesOf(request.args).join("\n") : undefined });
  }
  return [...[...runs.values()].flat(), ...reads.filter((step) => step !== undefined)];
}

/** A call, and the session that leads up to it. */
interface Scene {
  readonly request: Request;
  readonly call: WrittenStep;
  readonly caller: CalledBy;
  readonly earlier: readonly WrittenStep[];
  followedBy(...steps: WrittenStep[]): WrittenEpisode;
}

export async function sceneFor(
  comparison: Comparison,
  region: Region,
  goal: Expression,
  preferredSource?: string,
): Promise<Scene | undefined> {
  const request = await findRequest(comparison, and(comparison.isCallOf(region), goal));
  if (!request) return undefined;
  const caller = { actor: request.actor, trust: request.trust };
  const earlier = await stepsBefore(comparison, region, request, caller, preferredSource);
  const followedBy = (...steps: WrittenStep[]): WrittenEpisode => ({ ...caller, steps: [...earlier, ...steps] });
  return { request, call: stepOf(request), caller, earlier, followedBy };
}

/** The episode as it is, then with a pause before its last step that lets each window pass. */
function* withPauses(
  { subjects, readsClock }: Comparison,
  episode: WrittenEpisode,
  more: readonly number[] = [],
): Generator<WrittenEpisode> {
  yield episode;
  const [first, last] = [episode.steps[0], episode.steps.at(-1)];
  if (!first || !last) return;
  const windows = subjects.flatMap(({ policy }) => policy.counters.flatMap(({ windowSeconds }) => windowSeconds ?? []));
  const at = first.at ?? (readsClock ? Math.floor(Date.now() / 1000) : START_SECONDS);
  const earlier = episode.steps.length > 1 ? episode.steps.slice(1, -1) : [];
  const pauses = [...new Set([...more, ...windows.map((window) => window + 1)])];
  const paused = (start: number, seconds: number): WrittenEpisode => ({
    ...episode,
    steps: [{ ...first, at: start }, ...earlier, { ...last, at: start + seconds }],
  });
  for (const seconds of pauses) yield paused(at, seconds);
  for (const period of subjects.flatMap(({ policy }) => policy.counters.flatMap(({ period }) => period ?? []))) {
    // Across the turn of a period, and from the start of one.
    const turn = endOfPeriod(at, period);
    yield paused(turn - 1, 1);
    for (const seconds of pauses) yield paused(turn, seconds);
  }
}

/** The request, then with one of its placeholders made unlike those of earlier steps, and long enough to be copied. */
function variantsOf(request: Request): Request[] {
  const placeholders = [...leavesOf(request.args).entries()].filter(([, leaf]) => leaf === "x").slice(0, MAX_TRIED);
  return [request, ...placeholders.map(([index]) => withLeaf(request, index, () => PHRASE))];
}

export async function* episodesFor(
  comparison: Comparison,
  region: Region,
  request: Request,
): AsyncGenerator<WrittenEpisode> {
  const { tokens, duration, ...answers } = request.sessionFacts?.answers ?? {};
  const models = comparison.subjects[0].policy.economics?.models ?? [];
  const model = models.toSorted((a, b) => Number(a.inputPer1k) - Number(b.inputPer1k))[0]?.name;
  const usage = tokens ? { model, inputTokens: Math.ceil(tokens as number), maxOutputTokens: 0 } : undefined;
  const prompts = new Set([undefined, ...[request.args, answers].map((each) => leavesOf(each).join(" ") || undefined)]);
  const pauses = duration ? [duration as number] : [];
  for (const variant of variantsOf(request)) {
    const last = { ...stepOf(variant), usage };
    for (const caller of callersFor(comparison, request)) {
      const earlier = await stepsBefore(comparison, region, variant, caller);
      for (const prompt of prompts)
        yield* withPauses(comparison, { ...caller, prompt, steps: [...earlier, last] }, pauses);
      // Where a sum stops short of its figure, one more of its parts is the call that passes the limit.
      const part = earlier.findLast(({ tool }) => tool === request.tool);
      if (part) {
        const again = { ...part, args: { ...part.args, ...changedIn(variant, request) } };
        yield* withPauses(comparison, { ...caller, steps: [...earlier, again] });
      }
      yield { ...caller, steps: [...earlier, ...repeated(last, 101)] };
    }
  }
}

function changedIn(variant: Request, { args }: Request): Dict {
  return Object.fromEntries(Object.entries(variant.args ?? {}).filter(([name, value]) => value !== member(args, name)));
}
