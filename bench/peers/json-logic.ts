import { LogicEngine } from "json-logic-engine";
import type { Condition, WorkloadTool } from "../workload.js";
import { HAS_TYPE, levelOf, levelsWith, type PeerDecide, passesGate } from "./peer.js";

const argument = (name: string): object => ({ val: ["args", name] });

function fires(condition: Condition): object {
  const value = argument(condition.param);
  switch (condition.test) {
    case "above":
      return { ">": [value, condition.limit] };
    case "notAmong":
      return { "!": { in: [value, condition.values] } };
    case "startsWith":
      return { startsWith: [value, condition.text] };
    case "lacksSuffix":
      return { "!": { endsWith: [value, condition.text] } };
    case "contains":
      return { in: [condition.text, value] };
    case "isSet":
      return value;
  }
}

function logic({ params, capability, rules }: WorkloadTool): object {
  const typed = params.map(({ name, type, required }) => {
    const hasType = { [type]: [argument(name)] };
    return required ? hasType : { or: [{ "===": [argument(name), null] }, hasType] };
  });
  const closed = { closed: [{ val: "args" }, params.map(({ name }) => name)] };
  const capable = { in: [{ val: "level" }, levelsWith(capability)] };
  const gates = { and: [...typed, closed, capable, { "!": { val: "tainted" } }] };
  return { if: [{ "!": gates }, "deny", ...rules.flatMap((rule) => [fires(rule.condition), rule.verdict]), "allow"] };
}

/** A rule a tool, compiled once by `build`, with methods added for what JSON Logic lacks. */
export default function jsonLogic(tools: readonly WorkloadTool[]): PeerDecide {
  const engine = new LogicEngine();
  const pure = { deterministic: true };
  for (const [type, test] of Object.entries(HAS_TYPE)) engine.addMethod(type, test, { ...pure, optimizeUnary: true });
  engine.addMethod("startsWith", ([text, part]: [string, string]) => text.startsWith(part), pure);
  engine.addMethod("endsWith", ([text, part]: [string, string]) => text.endsWith(part), pure);
  engine.addMethod(
    "closed",
    ([args, names]: [object, string[]]) => Object.keys(args).every((key) => names.includes(key)),
    pure,
  );
  const built = new Map(tools.map((tool) => [tool.name, engine.build(logic(tool))]));
  return (request) => {
    if (!passesGate(request)) return "deny";
    const data = { args: request.args ?? {}, level: levelOf(request), tainted: Boolean(request.taint?.length) };
    return built.get(request.tool)?.(data) ?? "deny";
  };
}
