import type { Action } from "../../ir/action.js";
import { TRUE } from "../../ir/construct.js";
import { member } from "../../ir/data.js";
import type { Decision } from "../../ir/decision.js";
import { holds, type Scope } from "../../ir/evaluate.js";
import { definitionsOf, FOUNDATIONS, GATES, type Gate, type Guard, type Tool } from "../../ir/policy.js";
import { toolFinder } from "../../ir/resolve.js";
import { type ActionFinder, actionFinder } from "../../ir/routing.js";
import type { CompiledManifest } from "../manifest.js";
import type { DecisionSummary } from "../wording.js";
import { type Evidence, evidenceOf } from "./evidence.js";
import { linesOf, type SourceLine } from "./sources.js";

/** One reason for which a gate stops the call. */
export interface GateFinding extends Decision {
  readonly source: readonly SourceLine[];
  readonly evidence: readonly Evidence[];
}

export interface GateReport {
  readonly gate: Gate;
  /** `none`: the manifest sets nothing at this gate for this action. */
  readonly status: "passed" | "stopped" | "none" | "not reached";
  readonly findings: readonly GateFinding[];
}

/** Finds what a policy has to say of a request. */
export class Inspector {
  readonly #definitions: Scope["definitions"];
  readonly #findAction: ActionFinder;
  readonly #findTool: (name: string) => Tool | undefined;

  constructor(readonly manifest: CompiledManifest) {
    const { policy } = manifest;
    this.#definitions = definitionsOf(policy);
    this.#findAction = actionFinder(policy);
    this.#findTool = toolFinder(policy);
  }

  /** The action that serves a request, and the guards that apply to it in the order that the engine tries them. */
  route(request: unknown): { scope: Scope; action: Action | undefined; guards: Guard[] } {
    const scope = { request, definitions: this.#definitions };
    const action = this.#findAction(request);
    return { scope, action, guards: this.#guardsOf(member(request, "tool"), action?.name) };
  }

  #guardsOf(tool: unknown, action: string | null | undefined): Guard[] {
    const { entry, unknownTool } = this.manifest.policy;
    const found = typeof tool === "string" ? this.#findTool(tool) : undefined;
    const own = found?.guards.filter(({ decision }) => decision.action === null || decision.action === action);
    return [...entry, ...(own ?? [{ gate: "resolution", when: TRUE, decision: unknownTool } as const])];
  }

  gates(request: unknown): GateReport[] {
    const { scope, guards } = this.route(request);
    const finding = (guard: Guard): GateFinding => findingOf(guard, scope, this.manifest);
    let isReached = true;
    return GATES.filter((gate) => gate !== "passed").flatMap((gate): GateReport[] => {
      const own = guards.filter((guard) => guard.gate === gate);
      const stopping = isReached ? firstOfEachRule(own.filter(({ when }) => holds(when, scope))) : [];
      if (stopping.length > 0) {
        isReached = !FOUNDATIONS.includes(gate);
        return [{ gate, status: "stopped", findings: (isReached ? stopping : stopping.slice(0, 1)).map(finding) }];
      }
      const isSet = own.length > 0 || gate === "resolution";
      // That gate is the runtime's concern, and worth a line only when it fails.
      if (gate === "facts") return [];
      if (gate === "profile" && !this.manifest.policy.profiles) return [];
      return [{ gate, status: !isReached ? "not reached" : isSet ? "passed" : "none", findings: [] }];
    });
  }

  /** The guard that gave a decision whose request is not at hand. Of several such, only what they share is told. */
  recorded(
    tool: string,
    outcome: Pick<Decision, "verdict" | "reason" | "rule" | "action">,
  ): { decision: Decision; gates: GateReport[] } | undefined {
    const [guard, other] = this.#guardsOf(tool, outcome.action).filter(
      ({ decision }) => decision.action === outcome.action && isSameOutcome(decision, outcome),
    );
    if (!guard) return undefined;
    const message = other ? "The log does not say which of its checks failed." : guard.decision.message;
    const decision = { ...guard.decision, message };
    const findings = [{ ...decision, source: linesOf(this.manifest, guard), evidence: [] }];
    return { decision, gates: guard.gate === "passed" ? [] : [{ gate: guard.gate, status: "stopped", findings }] };
  }

  /** Why a rule let an allowed request pass or, where that rule is not its action's, where the action was written. */
  nearMiss(request: unknown, rule: string | null | undefined): GateFinding | undefined {
    const { scope, guards } = this.route(request);
    const guard = guards.findLast(({ decision }) => rule != null && decision.rule === rule) ?? guards.at(-1);
    return guard && findingOf(guard, scope, this.manifest);
  }
}

function findingOf(guard: Guard, scope: Scope, manifest: CompiledManifest): GateFinding {
  return { ...guard.decision, source: linesOf(manifest, guard), evidence: evidenceOf(guard, scope) };
}

/** A budget has a guard that denies and one that replans, and a rule may have one for its expiry. */
function firstOfEachRule(guards: readonly Guard[]): Guard[] {
  const seen = new Set<string>();
  return guards.filter(({ decision: { rule }, gate }) => {
    if (rule === null || gate === "approval") return true;
    return !seen.has(rule) && seen.add(rule);
  });
}

export function isSameOutcome(left: DecisionSummary, right: typeof left): boolean {
  return left.verdict === right.verdict && left.reason === right.reason && left.rule === right.rule;
}
