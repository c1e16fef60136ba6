import type { Scope } from "../../ir/evaluate.js";
import { getOrInsert } from "../../ir/maps.js";
import { definitionsOf, FOUNDATIONS, type Guard, type Policy } from "../../ir/policy.js";
import { type Decimal, decimalToText, plus } from "../../runtime/decimal.js";
import type { Check, LoadedPolicy } from "../../runtime/index.js";
import type { Episode } from "../inputs/index.js";
import type { CompiledManifest } from "../manifest.js";
import { createSimulator, type Simulator } from "../simulate.js";
import { counted } from "../wording.js";
import { BudgetMeter } from "./budgets.js";
import {
  type ActionCoverage,
  type BudgetCoverage,
  type Coverage,
  isBudgetUsed,
  type ProfileCoverage,
  percentOf,
  shareOf,
} from "./report.js";
import { RuleMeter } from "./rules.js";

const MAX_UNKNOWN_TOOLS = 100;
const MAX_TOOL_LENGTH = 200;

/** Takes in episodes one by one, and keeps nothing of them but counts. */
export class CoverageMeter {
  readonly #policy: Policy;
  readonly #play: Simulator;
  readonly #definitions: Scope["definitions"];
  readonly #rules: RuleMeter;
  readonly #budgets: BudgetMeter;
  readonly #actions: ReadonlyMap<string, ActionCoverage>;
  readonly #profiles: ReadonlyMap<string, ProfileCoverage>;
  readonly #guardsOf = new Map<string | null, Guard[]>();
  /** The reasons with which a call is stopped before any rule is tried. */
  readonly #earlyReasons = new Set(["ENGINE_ERROR", "SESSION_STOPPED", "ACTION_BLOCKED"]);
  readonly #unknownTools = new Map<string, number>();
  readonly #counts = { episodes: 0, played: 0, logged: 0, foreign: 0 };

  constructor(loaded: LoadedPolicy, manifest: CompiledManifest) {
    const { policy } = loaded;
    this.#policy = policy;
    this.#play = createSimulator(loaded);
    this.#definitions = definitionsOf(policy);
    this.#rules = new RuleMeter(manifest);
    this.#budgets = new BudgetMeter(manifest);
    this.#actions = new Map(policy.actions.map(({ name, source }) => [name, { name, source, calls: 0, verdicts: {} }]));
    this.#profiles = new Map(
      manifest.document.linking?.map(({ profile: name }) => {
        return [name, { name, source: manifest.merged.sourceOf(["profiles", name]), calls: 0, denied: 0 }];
      }),
    );
    for (const { guards, routes } of policy.tools) {
      for (const { gate, decision } of guards) if (FOUNDATIONS.includes(gate)) this.#earlyReasons.add(decision.reason);
      // Each tool of an action has the same guards.
      for (const { action } of routes)
        getOrInsert(this.#guardsOf, action, () => guards.filter(({ decision }) => decision.action === action));
    }
  }

  async add(episode: Episode): Promise<void> {
    if (episode.form === "audit") this.#addLogged(episode);
    else await this.#addPlayed(episode);
    this.#counts.episodes++;
  }

  async #addPlayed(episode: Episode): Promise<void> {
    const calls = new Map<BudgetCoverage, number>();
    if (this.#counts.played === 0) this.#budgets.expect(false);
    const { readsSpending } = this.#budgets;
    await this.#play(episode, async ({ step, decision, ran, request }, session) => {
      this.#counts.played++;
      this.#count(step.tool, decision, true);
      if (!request || decision.action === null || this.#earlyReasons.has(decision.reason)) return;
      const [guards, scope] = [this.#guardsOf.get(decision.action) ?? [], this.#scopeOf(request)];
      this.#rules.evaluate(guards, scope);
      if (!ran || this.#budgets.budgets.length === 0) return;
      const { tokens, spent } = readsSpending ? await session.status() : { tokens: undefined, spent: undefined };
      const seconds = request.sessionFacts?.answers?.duration as number | undefined;
      this.#budgets.charge(guards, scope, { calls, tokens, seconds, cost: decision.cost, spent, hasContext: true });
    });
  }

  #addLogged({ steps, actor, trust }: Episode): void {
    const calls = new Map<BudgetCoverage, number>();
    let spent: Decimal = 0;
    if (this.#counts.logged === 0) this.#budgets.expect(true);
    for (const { tool, at = 0, recorded } of steps) {
      if (!recorded) continue;
      this.#counts.logged++;
      if (recorded.policy !== this.#policy.hash) this.#counts.foreign++;
      this.#count(tool, recorded, false);
      if (recorded.verdict !== "allow") continue;
      const { action, cost, taint } = recorded;
      spent = plus(spent, cost ?? 0);
      const seconds = (at - (steps[0]?.at ?? 0)) / 1000 || 0;
      const use = { calls, seconds, cost, spent: decimalToText(spent), hasContext: false };
      this.#budgets.charge(this.#guardsOf.get(action) ?? [], this.#scopeOf({ tool, actor, trust, taint }), use);
    }
  }

  #scopeOf(request: unknown): Scope {
    return { request, definitions: this.#definitions };
  }

  #count(tool: unknown, decision: Omit<Check, "id" | "message">, wasPlayed: boolean): void {
    const { action: name, verdict, reason, rule, cost } = decision;
    const action = this.#actions.get(name ?? "");
    if (action) {
      action.calls++;
      action.verdicts[verdict] = (action.verdicts[verdict] ?? 0) + 1;
    }
    const profile = this.#profiles.get(decision.profile ?? "");
    if (profile) {
      profile.calls++;
      profile.denied += Number(reason === "NOT_IN_PROFILE");
    }
    if (reason === "RULE_MATCHED") this.#rules.decided(rule ?? "", wasPlayed);
    else if (reason === "BUDGET_EXCEEDED") this.#budgets.exceeded(rule ?? "", cost);
    else if (reason === "UNKNOWN_TOOL") {
      const key = String(tool).slice(0, MAX_TOOL_LENGTH);
      const calls = this.#unknownTools.get(key);
      if (calls || this.#unknownTools.size < MAX_UNKNOWN_TOOLS) this.#unknownTools.set(key, (calls ?? 0) + 1);
    }
  }

  #notes(): string[] {
    const { played, logged, foreign } = this.#counts;
    const notes: string[] = [];
    if (logged > 0) {
      const leftOut = played === 0 ? " What it cannot tell is left out of the total." : "";
      notes.push(
        `${counted(logged, "step")} came from an audit log, which names only the rule that decided. It cannot tell the sides of conditions or the tokens used, and its costs are estimates.${leftOut}`,
      );
    }
    if (foreign > 0) notes.push(`${foreign} of those were decided under another policy, and are counted by name.`);
    return notes;
  }

  report(): Coverage {
    const { episodes, played, logged } = this.#counts;
    const isOnlyLog = played === 0 && logged > 0;
    if (played + logged === 0) this.#budgets.expect(false);
    const [actions, { budgets }] = [[...this.#actions.values()], this.#budgets];
    const rules = this.#rules.rules.map((rule) => (isOnlyLog ? { ...rule, tests: [] } : rule));
    const profiles = [...this.#profiles.values()];
    const touched = {
      actions: actions.map(({ calls }) => calls > 0),
      rules: rules.map(({ fired }) => fired > 0),
      sides: rules.flatMap(({ tests }) => tests.flatMap((test) => [test.true > 0, test.false > 0])),
      budgets: budgets.map(isBudgetUsed),
      profiles: profiles.map(({ calls }) => calls > 0),
    };
    return {
      policy: this.#policy.name,
      episodes,
      steps: played + logged,
      percent: percentOf(shareOf(Object.values(touched).flat())),
      summary: {
        actions: shareOf(touched.actions),
        rules: shareOf(touched.rules),
        sides: shareOf(touched.sides),
        budgets: shareOf(touched.budgets),
        ...(profiles.length > 0 && { profiles: shareOf(touched.profiles) }),
      },
      actions,
      rules,
      budgets,
      ...(profiles.length > 0 && { profiles }),
      unknownTools: [...this.#unknownTools].map(([tool, calls]) => ({ tool, calls })),
      notes: this.#notes(),
    };
  }
}
