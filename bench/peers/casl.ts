import { buildMongoQueryMatcher, createMongoAbility, type MongoQuery } from "@casl/ability";
import { escapeRegex } from "../../parsed/glob.js";
import { CAPABILITIES, type Condition, type ParamType, type WorkloadTool } from "../workload.js";
import { HAS_TYPE, levelOf, type PeerDecide, passesGate } from "./peer.js";

function fires(condition: Condition): object {
  switch (condition.test) {
    case "above":
      return { $gt: condition.limit };
    case "notAmong":
      return { $nin: condition.values };
    case "startsWith":
      return { $regex: `^${escapeRegex(condition.text)}` };
    case "lacksSuffix":
      return { $regex: `(?<!${escapeRegex(condition.text)})$` };
    case "contains":
      return { $regex: escapeRegex(condition.text) };
    case "isSet":
      return { $eq: true };
  }
}

/** A later rule wins, so the grant comes first, then the asks, then the denials. */
function rulesOf({ name, params, rules }: WorkloadTool): { action: string; subject: string; conditions: MongoQuery }[] {
  const typed = params.map((param) => [`args.${param.name}`, { [param.required ? "$is" : "$mayBe"]: param.type }]);
  const granted = { ...Object.fromEntries(typed), args: { $only: params.map((param) => param.name) }, tainted: false };
  const restrictions = rules.map(({ verdict, condition }) => ({
    inverted: true,
    reason: verdict,
    conditions: { [`args.${condition.param}`]: fires(condition) },
  }));
  return [{ conditions: granted }, ...restrictions.reverse()].map((rule) => ({
    ...rule,
    action: name,
    subject: "Call",
  }));
}

type Interpreter<Value> = (
  node: { field: string; value: Value },
  call: object,
  context: { get: (call: object, field: string) => unknown },
) => boolean;

const is: Interpreter<ParamType> = ({ field, value }, call, { get }) => HAS_TYPE[value](get(call, field));
const mayBe: Interpreter<ParamType> = (node, call, context) =>
  context.get(call, node.field) == null || is(node, call, context);
const only: Interpreter<string[]> = ({ field, value }, call, { get }) =>
  Object.keys(get(call, field) as object).every((key) => value.includes(key));

/** An ability a trust level, with operators added for types and closed params. */
export default function casl(tools: readonly WorkloadTool[]): PeerDecide {
  const field = { type: "field" };
  const conditionsMatcher = buildMongoQueryMatcher({ $is: field, $mayBe: field, $only: field }, {
    is,
    mayBe,
    only,
  } as never);
  const abilities = new Map(
    Object.entries(CAPABILITIES).map(([level, capabilities]) => {
      const rules = tools.filter((tool) => capabilities.includes(tool.capability)).flatMap(rulesOf);
      return [level, createMongoAbility(rules, { conditionsMatcher, detectSubjectType: () => "Call" })];
    }),
  );
  return (request) => {
    if (!passesGate(request)) return "deny";
    const ability = abilities.get(levelOf(request));
    const call = { args: request.args ?? {}, tainted: Boolean(request.taint?.length) };
    const rule = ability?.relevantRuleFor(request.tool, call);
    if (!rule?.inverted) return rule ? "allow" : "deny";
    // An ask stands only where the grant holds too.
    return rule.reason === "ask" && ability?.rulesFor(request.tool, "Call").at(-1)?.matchesConditions(call)
      ? "ask"
      : "deny";
  };
}
