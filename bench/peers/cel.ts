import { Environment } from "@marcbachmann/cel-js";
import { conditionInCel, type Param, type WorkloadTool } from "../workload.js";
import { json, levelOf, levelsWith, type PeerDecide, passesGate } from "./peer.js";

function hasType({ name, type, required }: Param): string {
  const value = `args.${name}`;
  const test = type === "int" ? `isInteger(${value})` : `type(${value}) == ${type === "str" ? "string" : "bool"}`;
  return required ? `has(${value}) && ${test}` : `(!has(${value}) || ${test})`;
}

function expression({ params, capability, rules }: WorkloadTool): string {
  const closed = `args.all(key, key in ${json(params.map(({ name }) => name))})`;
  const gates = [...params.map(hasType), closed, `level in ${json(levelsWith(capability))}`, "!tainted"];
  const choices = rules.map(({ verdict, condition }) => `${conditionInCel(condition)} ? "${verdict}" : `);
  return `!(${gates.join(" && ")}) ? "deny" : ${choices.join("")}"allow"`;
}

/** An expression a tool, parsed once in a typed environment. */
export default function cel(tools: readonly WorkloadTool[]): PeerDecide {
  const environment = new Environment()
    .registerVariable("args", "map")
    .registerVariable("level", "string")
    .registerVariable("tainted", "bool")
    .registerFunction("isInteger(dyn): bool", (value: unknown) => Number.isSafeInteger(value));
  const parsed = new Map(tools.map((tool) => [tool.name, environment.parse(expression(tool))]));
  return (request) => {
    if (!passesGate(request)) return "deny";
    const variables = { args: request.args ?? {}, level: levelOf(request), tainted: Boolean(request.taint?.length) };
    return parsed.get(request.tool)?.(variables) ?? "deny";
  };
}
