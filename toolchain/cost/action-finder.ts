import type { Action } from "../../ir/action.js";
import type { Policy } from "../../ir/policy.js";
import { guardFinder } from "../../ir/reference.js";

export type ActionFinder = (tool: string, args?: unknown) => Action | undefined;

/** Gives the action that serves a call, whether or not it is allowed, or else the action of that name. */
export function actionFinder(policy: Policy): ActionFinder {
  const findGuard = guardFinder(policy);
  const actions = new Map(policy.actions.map((action) => [action.name, action]));
  return (tool, args) => actions.get(findGuard({ tool, args, sessionFacts: { now: 0 } })?.decision.action ?? tool);
}
