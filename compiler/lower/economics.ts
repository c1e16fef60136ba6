import Big from "big.js";
import { type ActionCost, type CostLimit, type Economics, UNKNOWN_COST } from "../../ir/action.js";
import { and, equals, FALSE, field, isIn, literal, literalList, not, or } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import type { WorldAction } from "../check/actions.js";
import type { World } from "../check/world.js";
import type { Path } from "../document/manifest.js";
import type { ManifestDocument } from "../document/schema.js";
import type { ActionBuilder } from "./builder.js";
import type { Compilation } from "./compilation.js";
import { ask } from "./facts.js";
import { CONTEXT, HAS_ANSWERS, TAINT, TAINTED } from "./request.js";
import { checkIds } from "./rules.js";

type PolicyCondition = NonNullable<
  NonNullable<NonNullable<ManifestDocument["economic"]>["policies"]>[number]["condition"]
>;

export type PlacedLimit = CostLimit & { readonly path: Path };
export type PlacedEconomics = Omit<Economics, "limits"> & { readonly limits: readonly PlacedLimit[] };

/** Upstream's classes of provenance, and our own words, that speak of the whole session. Any other is a channel. */
const TAINTED_WORDS = ["tainted", "untrusted", "external", "external_document", "derived"];
const CLEAN_WORDS = ["clean", "trusted", "user", "user_declared", "system"];

const money = (dollars: number): string => new Big(dollars).toFixed();

export function lowerEconomics(compilation: Compilation): PlacedEconomics | null {
  const { world } = compilation;
  const { economic } = world.document;
  if (!economic) return null;
  const { budgets = {}, policies = [], model_pricing: pricing = {} } = economic;
  checkIds(policies, ["economic", "policies"], "policy", world);
  const limitsOf = (dollars: typeof budgets, id: string | null, when: Expression | null, path: Path): PlacedLimit[] =>
    (["request", "session"] as const).flatMap((per) => {
      const key = `per_${per}` as const;
      const amount = dollars[key];
      return amount === undefined ? [] : { id: id ?? key, per, amount: money(amount), when, path: [...path, key] };
    });
  const overrides = policies.flatMap(({ id, condition = {}, budget_override: override }, index) => {
    const path = ["economic", "policies", index];
    if ([UNKNOWN_COST, "per_request", "per_session"].includes(id))
      world.report.error([...path, "id"], `the id ${quote(id)} is taken`);
    const when = policyCondition(condition, [...path, "condition"], compilation);
    return limitsOf(typeof override === "number" ? { per_request: override } : override, id, when, [
      ...path,
      "budget_override",
    ]);
  });
  const economics = {
    models: Object.entries(pricing).map(([name, price]) => ({
      name,
      inputPer1k: money(price.input_per_1k),
      outputPer1k: money(price.output_per_1k),
      ...(price.cached_input_per_1k !== undefined && { cachedInputPer1k: money(price.cached_input_per_1k) }),
      ...(price.cache_write_per_1k !== undefined && { cacheWritePer1k: money(price.cache_write_per_1k) }),
    })),
    multiplier: money(economic.uncertainty_multiplier ?? 1),
    limits: [...limitsOf(budgets, null, null, ["economic", "budgets"]), ...overrides],
  };
  checkModelsFit(economics, world);
  return economics;
}

function policyCondition(condition: PolicyCondition, path: Path, { caller, world }: Compilation): Expression {
  const tests = Object.entries(condition).map(([key, written]) => {
    const values = [written].flat();
    if (key === "trust_level")
      return isIn(caller.level(), literalList(values.map((name) => world.callers.level(name, [...path, key]))));
    const asTold = isIn(field(CONTEXT, key, "string", true), literalList(values));
    if (key !== "provenance") return asTold;
    return or(
      asTold,
      ...values.map((word) =>
        TAINTED_WORDS.includes(word) ? TAINTED : CLEAN_WORDS.includes(word) ? not(TAINTED) : isIn(literal(word), TAINT),
      ),
    );
  });
  return and(...tests);
}

function checkModelsFit({ models, multiplier, limits }: PlacedEconomics, { report }: World): void {
  const smallestCalls = models.map(({ inputPer1k, outputPer1k }) =>
    new Big(inputPer1k).plus(outputPer1k).times("0.001").times(multiplier),
  );
  for (const { amount, when, path } of limits) {
    // A policy of nothing is a way to stop all spending.
    if (models.length === 0 || (when && amount === "0") || smallestCalls.some((cost) => cost.lte(amount))) continue;
    report.error(path, "no declared model fits this budget", { hint: "one token in and one out already cost more" });
  }
}

export function costOf(
  { document, path }: WorldAction,
  economics: PlacedEconomics | null,
  { report }: World,
): ActionCost {
  const {
    fixed = 0,
    model = null,
    max_output_tokens: maxOutputTokens = null,
  } = typeof document.cost === "number" ? { fixed: document.cost } : (document.cost ?? {});
  const models = new Set(economics?.models.map(({ name }) => name));
  if (model !== null && !report.wasDropped(["economic"]))
    report.checkKnown("model", "economic.model_pricing", model, [...path, "cost", "model"], models);
  if (document.cost !== undefined && !economics && !report.wasDropped(["economic"]))
    report.warn([...path, "cost"], "`cost` does nothing without an `economic` section", { part: "key" });
  return { fixed: money(fixed), model, maxOutputTokens };
}

export function lowerCostLimits(
  builder: ActionBuilder,
  cost: ActionCost,
  economics: PlacedEconomics,
  { manifest }: World,
): void {
  const answer = ask(builder.needs, { id: "cost", kind: "cost" }, "data");
  const exceeds = (id: string): Expression => equals(field(answer, "exceeded", "string", true), literal(id));
  const canReplan = field(answer, "replan", "bool", true);
  const reason = "BUDGET_EXCEEDED";
  builder.add("budgets", exceeds(UNKNOWN_COST), {
    reason,
    rule: UNKNOWN_COST,
    message: "The cost of this call cannot be known.",
    written: { text: "the cost of the call is unknown" },
  });

  // Without a session, a call costs what its action declares.
  const fixed = new Big(cost.fixed).times(economics.multiplier);
  const outputPrice = economics.models.find(({ name }) => name === cost.model)?.outputPer1k ?? 0;
  const estimate = new Big(outputPrice)
    .times(cost.maxOutputTokens ?? 0)
    .times("0.001")
    .times(economics.multiplier)
    .plus(fixed);
  const exceedsAlone = (limit: CostLimit, dollars: Big): Expression => {
    if (dollars.lte(limit.amount)) return FALSE;
    const overrides = economics.limits.flatMap(({ per, when }) => (per === limit.per && when ? when : []));
    return and(not(HAS_ANSWERS), limit.when ?? not(or(...overrides)));
  };
  const tightestFirst = economics.limits.toSorted((a, b) => new Big(a.amount).cmp(b.amount));
  for (const id of new Set(tightestFirst.map((limit) => limit.id))) {
    const limits = tightestFirst.filter((limit) => limit.id === id);
    const named = { reason, rule: id, source: manifest.sourceOf((limits[0] as PlacedLimit).path) } as const;
    const message = `The call would exceed the budget ${quote(id)}.`;
    builder.add("budgets", or(and(exceeds(id), not(canReplan)), ...limits.map((limit) => exceedsAlone(limit, fixed))), {
      ...named,
      message,
      written: { text: `the call costs more than the budget ${quote(id)} leaves, and no cheaper one fits` },
    });
    builder.add("budgets", or(exceeds(id), ...limits.map((limit) => exceedsAlone(limit, estimate))), {
      ...named,
      verdict: "replan",
      message: `${message} A cheaper one would fit.`,
      written: { text: `the call costs more than the budget ${quote(id)} leaves` },
    });
  }
}
