import type { Condition, Param, WorkloadTool } from "../workload.js";
import { levelOf, levelsWith, type PeerDecide, passesGate } from "./peer.js";

function fires(condition: Condition, value: unknown): boolean {
  switch (condition.test) {
    case "above":
      return (value as number) > condition.limit;
    case "notAmong":
      return !condition.values.includes(value as string);
    case "startsWith":
      return (value as string).startsWith(condition.text);
    case "lacksSuffix":
      return !(value as string).endsWith(condition.text);
    case "contains":
      return (value as string).includes(condition.text);
    case "isSet":
      return value === true;
  }
}

function fits(args: Readonly<Record<string, unknown>>, params: readonly Param[]): boolean {
  let declared = 0;
  for (const { name, type, required } of params) {
    const value = args[name];
    if (value === undefined && !required) continue;
    if (
      type === "str" ? typeof value !== "string" : type === "int" ? !Number.isSafeInteger(value) : value !== !!value
    ) {
      return false;
    }
    declared++;
  }
  for (const _ in args) declared--;
  return declared === 0;
}

/** A table of tools, and code that they all share. */
export default function plainTable(tools: readonly WorkloadTool[]): PeerDecide {
  const table = new Map(
    tools.map(({ name, params, rules, capability }) => [name, { params, rules, levels: levelsWith(capability) }]),
  );
  return (request) => {
    if (!passesGate(request)) return "deny";
    const tool = table.get(request.tool);
    const args = request.args ?? {};
    if (!tool || !fits(args, tool.params) || !tool.levels.includes(levelOf(request))) return "deny";
    if (request.taint?.length) return "deny";
    for (const { verdict, condition } of tool.rules) if (fires(condition, args[condition.param])) return verdict;
    return "allow";
  };
}
