import { less, literal, not } from "../../ir/construct.js";
import { quote } from "../../ir/print.js";
import type { SessionCap } from "../../ir/written.js";
import type { WorldAction } from "../check/actions.js";
import type { Path } from "../document/manifest.js";
import type { Compilation } from "./compilation.js";
import { historyCounter } from "./counters.js";
import { ask, askCounter } from "./facts.js";

/** The `budgets` section: caps on a session's calls, tokens and duration. */
export function lowerCaps({ world, counters, builderOf }: Compilation): SessionCap[] {
  const { budgets = {} } = world.document;
  const everything = [...world.actions.values()];
  const caps: SessionCap[] = [];
  const outcome = (rule: string, what: string, path: Path) =>
    ({
      reason: "BUDGET_EXCEEDED",
      rule,
      message: `The session has used up its ${what}.`,
      source: world.manifest.sourceOf(path),
      written: { text: `the session would pass its ${what}` },
    }) as const;

  const capCalls = (
    rule: string,
    most: number | undefined,
    what: string,
    actions: readonly WorldAction[],
    path: Path = ["budgets", rule],
  ): void => {
    if (most === undefined) return;
    if (actions.length === 0 && path[1] !== "custom")
      world.report.warn(path, `this cap does nothing: no action makes ${what}`, {
        part: "key",
        hint: "say which do in their `side_effects`",
      });
    const plan = historyCounter({ name: "count", calls: { name: `budgets.${rule}`, actions } }, counters);
    const exceeded = outcome(rule, `${most} ${what}`, path);
    if (actions.length > 0) caps.push({ rule, limit: most, unit: "calls", counter: plan.counter.id });
    for (const action of actions) {
      const builder = builderOf(action);
      builder.add("budgets", not(less(askCounter(plan, null, builder), literal(most))), exceeded);
    }
  };
  const withEffect = (effect: "external_read" | "external_write"): WorldAction[] =>
    everything.filter(
      ({ document, external }) => document.side_effects?.includes(effect) ?? (external && effect === "external_write"),
    );
  capCalls("max_actions_per_session", budgets.max_actions_per_session, "calls", everything);
  capCalls("max_external_reads", budgets.max_external_reads, "external reads", withEffect("external_read"));
  capCalls("max_external_writes", budgets.max_external_writes, "external writes", withEffect("external_write"));
  budgets.custom?.forEach(({ tool, max_calls: most }, index) => {
    const path = ["budgets", "custom", index];
    const served = world.actions.has(tool)
      ? undefined
      : world.tools.find(({ name }) => name === tool)?.routes.map(({ action }) => action);
    const actions = [...new Set(served ?? world.select(tool, [...path, "tool"]))];
    capCalls(`max_calls:${tool}`, most, `calls of ${quote(tool)}`, actions, path);
  });

  for (const [rule, kind, unit] of [
    ["max_tokens_per_session", "tokens", "tokens"],
    ["max_session_duration_s", "duration", "seconds"],
  ] as const) {
    const most = budgets[rule];
    if (most === undefined) continue;
    const exceeded = outcome(rule, `${most} ${unit}`, ["budgets", rule]);
    caps.push({ rule, limit: most, unit });
    for (const builder of everything.map(builderOf))
      builder.add("budgets", less(literal(most), ask(builder.needs, { id: kind, kind }, "number")), exceeded);
  }
  return caps;
}
