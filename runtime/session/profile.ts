import type { Dict } from "../../ir/data.js";
import { holds } from "../../ir/evaluate.js";
import type { Tool } from "../../ir/policy.js";
import { visit } from "../../ir/traverse.js";
import type { Observation, ToolCall } from "../call.js";
import type { States } from "../ledger/counters.js";
import type { CallingSession, Ledger, PreparedCall } from "../ledger/ledger.js";
import { readContext, SHARED, type StoredSession } from "../registry.js";
import type { State } from "../state.js";
import { stepsTaken } from "./calls.js";
import { blocked, type Restrictions, restrictionsOn } from "./restrictions.js";
import type { SessionTransaction } from "./services.js";

/** As of the session's opening or its latest call. */
export function lastProfile(session: State, { id }: StoredSession): string | undefined {
  return session.get(`profile:${id}`) as string | undefined;
}

export function noteProfile(session: State, stored: StoredSession, to: string): Observation["switched"] {
  const from = lastProfile(session, stored);
  if (from === to) return undefined;
  session.set(`profile:${stored.id}`, to);
  return from === undefined ? undefined : { from, to };
}

/** What the policy says of a session as it stands. It changes nothing. */
export class SessionPreview {
  readonly #ledger: Ledger;
  readonly #states: States;
  readonly #calling: CallingSession;
  readonly #restrictions: Restrictions;
  readonly #isRunning: boolean;

  constructor({ transaction, ledgers, stored, now }: SessionTransaction, context?: Dict) {
    const session = stored.enter(transaction, now);
    const { callers, began } = stored.identity;
    this.#ledger = ledgers.live;
    this.#states = { session, shared: transaction.space(SHARED) };
    this.#restrictions = restrictionsOn(this.#states, stored, now);
    this.#isRunning = stored.stateForCalls(transaction, now) === "running";
    const [step, { pins }] = [stepsTaken(session), this.#restrictions];
    this.#calling = { callers, began, now, context: readContext(session, context ?? {}), step, pins };
  }

  get context(): Dict | undefined {
    return this.#calling.context;
  }

  /** The call with its facts, if a check would allow it now with nobody asked. */
  ifAllowed(call: ToolCall): PreparedCall | undefined {
    const context = readContext(this.#states.session, call.context ?? {});
    const prepared = this.#ledger.prepare(this.#states, call, { ...this.#calling, context });
    const isOpen = this.#isRunning && !blocked(this.#restrictions, prepared.call?.action);
    return isOpen && this.#ledger.decide(prepared).letThrough ? prepared : undefined;
  }

  profile(): string | undefined {
    for (const tool of this.#ledger.policy.tools) {
      const profile = this.#bareCalls(tool)
        .map((prepared) => this.#ledger.profileOf(prepared))
        .find(Boolean);
      if (profile) return profile;
    }
    return undefined;
  }

  /** The tools with an action that passes the capability and profile gates for every caller, and is not blocked. */
  tools(): string[] {
    const restrictions = this.#restrictions;
    if (restrictions.pins.length > 0 && !this.#ledger.policy.profiles) return [];
    const isLeft = ({ guards }: Tool, prepared: PreparedCall): boolean => {
      if (!prepared.call || blocked(restrictions, prepared.call.action)) return false;
      const gates = guards.filter(({ decision }) => ["CAPABILITY_MISSING", "NOT_IN_PROFILE"].includes(decision.reason));
      return !this.#ledger.scopesOf(prepared).some((scope) => gates.some(({ when }) => holds(when, scope)));
    };
    const left = this.#ledger.policy.tools.filter((tool) => this.#bareCalls(tool).some((call) => isLeft(tool, call)));
    return left.map(({ name }) => name);
  }

  /** For each action of the tool, a call with no arguments but those that lead to it. */
  #bareCalls({ name, routes }: Tool): PreparedCall[] {
    return routes.map(({ when }) => {
      const filled: string[] = [];
      visit(when, (node) => {
        if (node.op === "filled" && node.operands[0].op === "field") filled.push(node.operands[0].name);
        return node.op !== "not";
      });
      const args = Object.fromEntries(filled.map((param) => [param, true]));
      return this.#ledger.prepare(this.#states, { tool: name, args }, this.#calling);
    });
  }
}
