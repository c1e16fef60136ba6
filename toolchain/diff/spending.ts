import type { Economics, Money } from "../../ir/action.js";
import { and, not, or, TRUE } from "../../ir/construct.js";
import { quote } from "../../ir/print.js";
import { estimateCost } from "../../runtime/cost/estimate.js";
import type { Comparison, Pair } from "./comparison.js";
import { both, type WrittenEpisode } from "./findings.js";
import { eitherWay, type Lesson, moved, type Remark } from "./lessons.js";
import { findRequest, MAX_STEPS, MAX_TRIED, repeated, stepOf } from "./steps.js";

// Cost is judged by the session, so the `economic` section is compared as it is written.

const FREE: Economics = { models: [], multiplier: "1", limits: [] };

function compareAmounts(what: string, before: Money, after: Money, looser: "more" | "less"): Remark[] {
  if (Number(before) === Number(after)) return [];
  return [moved(Number(after) > Number(before) === (looser === "more"), `${what} was ${before} and is ${after}`)];
}

function compareLimits({ subjects }: Comparison): Remark[] {
  const [old, young] = both(subjects, (subject) => {
    const tightestLast = (subject.policy.economics ?? FREE).limits.toSorted(
      (a, b) => Number(b.amount) - Number(a.amount),
    );
    return new Map(tightestLast.map((limit) => [subject.fingerprint([limit.per, limit.when]), limit]));
  });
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

const PRICES = [
  ["inputPer1k", "input"],
  ["outputPer1k", "output"],
  ["cachedInputPer1k", "cached input"],
  ["cacheWritePer1k", "cache write"],
] as const;

function* comparePrices(before: Economics, after: Economics): Generator<Remark> {
  for (const name of new Set([...before.models, ...after.models].map(({ name }) => name))) {
    const [old, young] = both([before, after], ({ models }) => models.find((model) => model.name === name));
    if (!old || !young) {
      yield moved(!old, `the model ${quote(name)} ${old ? "no longer has" : "now has"} a price`);
      continue;
    }
    for (const [key, what] of PRICES.filter(([key]) => (old[key] ?? young[key]) !== undefined)) {
      const prices = both([old, young], (model) => model[key] ?? model.inputPer1k);
      yield* compareAmounts(`the ${what} price of ${quote(name)}`, ...prices, "less");
    }
  }
  yield* compareAmounts("the uncertainty multiplier", before.multiplier, after.multiplier, "less");
}

export function* spendingRemarks(comparison: Comparison, pair: Pair): Generator<Remark> {
  const { subjects, pairs } = comparison;
  const [before, after] = both(subjects, ({ policy }) => policy.economics);
  // What holds for all actions is shown on one that costs.
  if (pair === (pairs.find(({ actions: [{ cost }] }) => cost.fixed !== "0" || cost.model) ?? pairs[0])) {
    yield* compareLimits(comparison);
    if (before && after) yield* comparePrices(before, after);
    else if (before || after) yield moved(!after, `calls of unknown cost are ${after ? "now" : "no longer"} denied`);
  }
  const [{ cost: was, facts }, { cost: is, name }] = pair.actions;
  if (!(before && after) && !facts.some(({ kind }) => kind === "tokens")) return;
  yield* compareAmounts(`the cost of ${quote(name)}`, was.fixed, is.fixed, "less");
  if (was.model !== is.model || was.maxOutputTokens !== is.maxOutputTokens)
    yield* eitherWay(`${quote(name)} has another model or output cap`);
}

/** Calls that cost just under and just over each limit, made often enough to pass those of a session. */
export async function* spendingEpisodes(comparison: Comparison, { pair: own }: Lesson): AsyncGenerator<WrittenEpisode> {
  const sections = both(comparison.subjects, ({ policy }) => policy.economics ?? FREE);
  const limits = sections.flatMap((economics) => economics.limits);
  const whens = comparison.subjects.flatMap(
    (subject, side) => sections[side]?.limits.flatMap(({ when }) => (when ? subject.intern(when) : [])) ?? [],
  );
  const most = Math.max(0, ...limits.map(({ amount, per }) => (per === "session" ? Number(amount) : 0)));
  const sized = sections.flatMap(({ models, multiplier }) =>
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
  const unsized = sections.flatMap(({ models }) =>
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
        const costs = both(pair.actions, ({ cost }, side) => Number(estimateCost(sections[side], cost, usage)));
        const times = most / Math.max(...costs);
        const steps = repeated({ ...stepOf(request), usage }, times < MAX_STEPS ? times + 2 : 1);
        yield { actor: request.actor, trust: request.trust, steps };
      }
    }
  }
}
