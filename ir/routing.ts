import type { Action } from "./action.js";
import { member } from "./data.js";
import { holds } from "./evaluate.js";
import { getOrInsert } from "./maps.js";
import { definitionsOf, type Policy } from "./policy.js";
import { toolFinder } from "./resolve.js";

export type ActionFinder = (request: unknown) => Action | undefined;

/** Gives the lookup of the action that serves a request, allowed or not. There is none unless exactly one route holds. */
export function actionFinder(policy: Policy): ActionFinder {
  const findTool = toolFinder(policy);
  const definitions = definitionsOf(policy);
  const actions = new Map(policy.actions.map((action) => [action.name, action]));
  return (request) => {
    const name = member(request, "tool");
    const routes = (typeof name === "string" && findTool(name)?.routes) || [];
    const [route, other] = routes.filter(({ when }) => holds(when, { request, definitions }));
    return route && !other ? actions.get(route.action) : undefined;
  };
}

const finders = new WeakMap<Policy, (tool: string) => Action[] | undefined>();

/** The action of each of a tool's routes. Undefined for a tool that the policy does not know. */
export function actionsOf(policy: Policy, tool: string): Action[] | undefined {
  const find = getOrInsert(finders, policy, () => {
    const findTool = toolFinder(policy);
    const actions = new Map(policy.actions.map((action) => [action.name, action]));
    return (name) => findTool(name)?.routes.flatMap(({ action }) => actions.get(action) ?? []);
  });
  return find(tool);
}
