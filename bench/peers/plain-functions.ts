import type { Request } from "../../ir/request.js";
import { type Condition, conditionInCel, type Param, type WorkloadTool } from "../workload.js";
import { json, levelOf, levelsWith, type PeerDecide, type PeerVerdict, passesGate } from "./peer.js";

function fires(condition: Condition): string {
  const value = `args.${condition.param}`;
  if (condition.test === "contains") return `${value}.includes(${json(condition.text)})`;
  if (condition.test === "notAmong") return condition.values.map((each) => `${value} !== ${json(each)}`).join(" && ");
  // JavaScript writes the other tests as CEL does.
  return conditionInCel(condition);
}

function isMistyped({ name, type, required }: Param): string {
  const wrong =
    type === "int"
      ? `!Number.isSafeInteger(args.${name})`
      : `typeof args.${name} !== "${type === "str" ? "string" : "boolean"}"`;
  return required ? wrong : `args.${name} != null && ${wrong}`;
}

function source({ name, params, capability, rules }: WorkloadTool): string {
  const lacksCapability = levelsWith(capability).map((level) => `level !== ${json(level)}`);
  return `[${json(name)}, (args, level, taint) => {
    ${params.map((param) => `if (${isMistyped(param)}) return "deny";`).join("\n")}
    for (const key in args) if (${params.map((param) => `key !== ${json(param.name)}`).join(" && ")}) return "deny";
    if (${lacksCapability.join(" && ")}) return "deny";
    if (taint?.length > 0) return "deny";
    ${rules.map(({ verdict, condition }) => `if (${fires(condition)}) return "${verdict}";`).join("\n")}
    return "allow";
  }]`;
}

type Check = (args: object, level: string, taint: Request["taint"]) => PeerVerdict;

/** A function a tool, as one would write it by hand. */
export default function plainFunctions(tools: readonly WorkloadTool[]): PeerDecide {
  const checks: Map<string, Check> = new Function(`return new Map([${tools.map(source).join(",")}]);`)();
  return (request) => {
    if (!passesGate(request)) return "deny";
    return checks.get(request.tool)?.(request.args ?? {}, levelOf(request), request.taint) ?? "deny";
  };
}
