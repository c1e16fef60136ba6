import { type Context, preparsePolicySet, statefulIsAuthorized } from "@cedar-policy/cedar-wasm/nodejs";
import type { Condition, Param, WorkloadTool } from "../workload.js";
import { json, levelOf, levelsWith, type PeerDecide, passesGate } from "./peer.js";

const principal = { type: "Agent", id: "agent" };
const resource = { type: "World", id: "world" };

function fires(condition: Condition): string {
  const value = `context.args.${condition.param}`;
  switch (condition.test) {
    case "above":
      return `${value} > ${condition.limit}`;
    case "notAmong":
      return `!${json(condition.values)}.contains(${value})`;
    case "startsWith":
      return `${value} like "${condition.text}*"`;
    case "lacksSuffix":
      return `!(${value} like "*${condition.text}")`;
    case "contains":
      return `${value} like "*${condition.text}*"`;
    case "isSet":
      return value;
  }
}

/** Cedar has no test of type. On the wrong one these are false or an error, and either way the permit fails. */
function hasType({ name, type, required }: Param): string {
  const value = `context.args.${name}`;
  const test = { str: `${value} like "*"`, int: `${value} <= ${value}`, bool: `(${value} || true)` }[type];
  return required ? `context.args has ${name} && ${test}` : `(!(context.args has ${name}) || ${test})`;
}

/** A permit for the gates, and a forbid for each rule. An ask is a forbid that holds only where the gates pass. */
function policiesOf({ name, params, capability, rules }: WorkloadTool): [id: string, text: string][] {
  const gates = [
    ...params.map(hasType),
    `${json(params.map((param) => param.name))}.containsAll(context.keys)`,
    `${json(levelsWith(capability))}.contains(context.level)`,
    "!context.tainted",
  ];
  const scope = `(principal, action == Action::${json(name)}, resource)`;
  const forbids = rules.map(({ verdict, condition }, index): [string, string] => [
    `${verdict} ${name} ${index}`,
    verdict === "deny"
      ? `forbid ${scope} when { ${fires(condition)} };`
      : `forbid ${scope} when { ${[...gates, fires(condition)].join(" && ")} };`,
  ]);
  return [[`allow ${name}`, `permit ${scope} when { ${gates.join(" && ")} };`], ...forbids];
}

/** A set for each tool, parsed once, since Cedar tries every policy of a set on every call. */
export default function cedar(tools: readonly WorkloadTool[]): PeerDecide {
  const setIds = new Map(tools.map(({ name }, index) => [name, `${tools.length}/${index}`]));
  for (const tool of tools) {
    const staticPolicies = Object.fromEntries(policiesOf(tool));
    const parsed = preparsePolicySet(setIds.get(tool.name) as string, { staticPolicies });
    if (parsed.type === "failure") throw new Error(parsed.errors[0]?.message);
  }
  return (request) => {
    if (!passesGate(request)) return "deny";
    const preparsedPolicySetId = setIds.get(request.tool);
    if (preparsedPolicySetId === undefined) return "deny";
    const args = request.args ?? {};
    const context = { args, keys: Object.keys(args), level: levelOf(request), tainted: Boolean(request.taint?.length) };
    const action = { type: "Action", id: request.tool };
    const answer = statefulIsAuthorized({
      principal,
      action,
      resource,
      context: context as Context,
      entities: [],
      preparsedPolicySetId,
    });
    if (answer.type === "failure") return "deny";
    const { decision, diagnostics } = answer.response;
    if (decision === "allow") return "allow";
    return diagnostics.reason.length > 0 && diagnostics.reason.every((id) => id.startsWith("ask ")) ? "ask" : "deny";
  };
}

/** The least that a call of the engine costs: one bare permit, and nothing in the context. */
export function emptyCall(): () => unknown {
  preparsePolicySet("empty", { staticPolicies: "permit (principal, action, resource);" });
  const action = { type: "Action", id: "any" };
  return () =>
    statefulIsAuthorized({ principal, action, resource, context: {}, entities: [], preparsedPolicySetId: "empty" });
}
