import type { ActionCost, CostLimit, Economics } from "../../ir/action.js";
import { and, not, or, TRUE } from "../../ir/construct.js";
import { quote } from "../../ir/print.js";
import { estimateCost } from "../../runtime/cost/estimate.js";
import type { Comparison, Pair } from "./comparison.js";
import type { WrittenEpisode } from "./findings.js";
import { eitherWay, type Lesson, moved, type Remark } from "./learning.js";
import { findRequest, MAX_STEPS, MAX_TRIED, repeated, stepOf } from "./steps.js";

// Cost is judged by the session, so the `economic` section is compared as it is written.

const FREE: Economics = { models: [], multiplier: "1", limits: [] };

function compareAmounts(
  what: string,
  before: string | number,
  after: string | number,
  looser: "more" | "less",
): Remark[] {
  if (Number(before) === Number(after)) return [];
  return [moved(Number(after) > Number(before) === (looser === "more"), `${what} was ${before} and is ${after}`)];
}

function compareLimits({ subjects }: Comparison): Remark[] {
  const [old, young] = subjects.map((subject) => {
    const tightestLast = (subject.policy.economics ?? FREE).limits.toSorted(
      (a, b) => Number(b.amount) - Number(a.amount),
    );
    return new Map(tightestLast.map((limit) => [subject.fingerprint([limit.per, limit.when]), limit]));
  }) as [Map<string, CostLimit>, Map<string, CostLimit>];
  return [...new Map([...old, ...young])].flatMap(([key, { id, per, when }]) => {
    const [before, after] = [old.get(key), young.get(key)];
    const what = `the budget ${quote(id)}${when ? ` per ${per}` : ""}`;
    if (before && after) return compareAmounts(what, before.amount, after.amount, "more");
    const why = `${what} was ${after ? "added" : "removed"}`;
    if (!when) return moved(!after, why);
    // A policy takes the place of the base budget, and yields to a tighter policy.
    const amount = Number((before ?? after)?.amount);
    const others = [...(after ? old : young).values()].filter((limit) => limit.per === per);
    const base = Number(others.find((limit) => !limit.when)?.amount ?? Infinity);
    const tightens = amount < base || others.some((limit) => limit.when && amount < Number(limit.amount));
    const directions = [...(amount > base ? [after !== undefined] : []), ...(tightens ? [after === undefined] : [])];
    return directions.map((isLooser): Remark => ({ ...moved(isLooser, why), otherwise: "undecided" }));
  });
}

function comparePrices(before: Economics, after: Economics): Remark[] {
  const models = new Set([...before.models, ...after.models].map(({ name }) => name));
  const ofModels = [...models].flatMap((name) => {
    const [old, young] = [before, after].map((economics) => economics.models.find((model) => model.name === name));
    if (!old || !young) return moved(!old, `the model ${quote(name)} ${old ? "no longer has" : "now has"} a price`);
    return [
      ...compareAmounts(`the input price of ${quote(name)}`, old.inputPer1k, young.inputPer1k, "less"),
      ...compareAmounts(`the output price of ${quote(name)}`, old.outputPer1k, young.outputPer1k, "less"),
      ...(
        [
          ["cachedInputPer1k", "cached input"],
          ["cacheWritePer1k", "cache write"],
        ] as const
      )
        .filter(([key]) => (old[key] ?? young[key]) !== undefined)
        .flatMap(([key, what]) =>
          compareAmounts(
            `the ${what} price of ${quote(name)}`,
            old[key] ?? old.inputPer1k,
            young[key] ?? young.inputPer1k,
            "less",
          ),
        ),
    ];
  });
  return [...ofModels, ...compareAmounts("the uncertainty multiplier", before.multiplier, after.multiplier, "less")];
}

function compareCosts({ actions }: Pair): Remark[] {
  const [before, after] = actions.map(({ cost }) => cost) as [ActionCost, ActionCost];
  const name = quote(actions[1].name);
  return [
    ...compareAmounts(`the cost of ${name}`, before.fixed, after.fixed, "less"),
    ...(before.model === after.model && before.maxOutputTokens === after.maxOutputTokens
      ? []
      : eitherWay(`${name} has another model or output cap`)),
  ];
}

export function spendingLessons(comparison: Comparison): Lesson[] {
  const [before, after] = comparison.subjects.map(({ policy }) => policy.economics);
  const costly =
    comparison.pairs.find(({ actions: [{ cost }] }) => cost.fixed !== "0" || cost.model) ?? comparison.pairs[0];
  const countsTokens = ({ actions }: Pair): boolean => actions[0].facts.some(({ kind }) => kind === "tokens");
  if (!costly) return [];
  const prices =
    before && after
      ? comparePrices(before, after)
      : before || after
        ? [moved(!after, `calls of unknown cost are ${after ? "now" : "no longer"} denied`)]
        : [];
  return [
    ...[...compareLimits(comparison), ...prices].map((note) => ({ ...note, pair: costly })),
    ...comparison.pairs
      .filter((pair) => (before && after) || countsTokens(pair))
      .flatMap((pair) => compareCosts(pair).map((note) => ({ ...note, pair }))),
  ];
}

/** Calls that cost just under and just over each limit, made often enough to pass those of a session. */
export async function* spendingEpisodes(comparison: Comparison, { pair: own }: Lesson): AsyncGenerator<WrittenEpisode> {
  const both = comparison.subjects.map(({ policy }) => policy.economics ?? FREE);
  const limits = both.flatMap((economics) => economics.limits);
  const whens = comparison.subjects.flatMap(
    (subject, side) => both[side]?.limits.flatMap(({ when }) => (when ? subject.intern(when) : [])) ?? [],
  );
  const most = Math.max(0, ...limits.map(({ amount, per }) => (per === "session" ? Number(amount) : 0)));
  const sized = both.flatMap(({ models, multiplier }) =>
    models.flatMap(({ name, inputPer1k }) =>
      limits.flatMap(({ amount }) => {
        const dollars = Number(amount) / Number(multiplier) - Number(own.actions[0].cost.fixed);
        const tokens = Math.floor((1000 * dollars) / Number(inputPer1k));
        return Number.isFinite(tokens)
          ? [tokens, tokens + 1].map((inputTokens) => ({ model: name, inputTokens, maxOutputTokens: 0 }))
          : [];
      }),
    ),
  );
  const unsized = both.flatMap(({ models }) =>
    models.map(({ name }) => ({ model: name, inputTokens: 1, maxOutputTokens: 1 })),
  );
  const usages = [undefined, ...sized.filter(({ inputTokens }) => inputTokens > 0), ...unsized, { model: "unpriced" }];
  for (const pair of new Set([own, ...comparison.pairs.slice(0, MAX_TRIED)])) {
    const settings = [
      not(or(...whens)),
      ...whens.map((when) => and(when, not(or(...whens.filter((other) => other !== when))))),
      ...whens,
      TRUE,
    ];
    for (const setting of settings) {
      const request = await findRequest(comparison, and(comparison.isAllowed(pair), setting));
      if (!request) continue;
      for (const usage of usages) {
        const costs = both.map((economics, side) =>
          Number(estimateCost(economics, (pair.actions[side] ?? pair.actions[0]).cost, usage)),
        );
        const times = most / Math.max(...costs);
        const steps = repeated({ ...stepOf(request), usage }, times < MAX_STEPS ? times + 2 : 1);
        yield { actor: request.actor, trust: request.trust, steps };
      }
    }
  }
}
