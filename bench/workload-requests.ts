import { Random } from "./random.js";
import type { Condition, Param, WorkloadTool } from "./workload.js";

const WORDS = "please review the quarterly figures before our meeting and confirm with finance".split(" ");

function freeValue({ type }: Param, random: Random): unknown {
  if (type === "str") return random.several(WORDS, 1 + random.below(5)).join(" ");
  return type === "int" ? random.below(1000) : random.chance(50);
}

function judgedValue(condition: Condition, fires: boolean, random: Random): unknown {
  const word = random.pick(WORDS);
  switch (condition.test) {
    case "above":
      return random.below(condition.limit) + (fires ? condition.limit + 1 : 0);
    case "notAmong":
      return fires ? word : random.pick(condition.values);
    case "startsWith":
      return `${fires ? condition.text : "/srv/"}${word}`;
    case "lacksSuffix":
      return `${word}${fires ? "@elsewhere.test" : condition.text}`;
    case "contains":
      return [...random.several(WORDS, 6), fires ? condition.text : word].join(" ");
    case "isSet":
      return fires;
  }
}

function workloadRequest(tool: WorkloadTool, random: Random): object {
  const args: Record<string, unknown> = {};
  for (const param of tool.params) {
    const condition = tool.rules.find((rule) => rule.condition.param === param.name)?.condition;
    if (condition) args[param.name] = judgedValue(condition, random.chance(10), random);
    else if (param.required || random.chance(50)) args[param.name] = freeValue(param, random);
  }
  const param = random.pick(tool.params);
  if (random.chance(2)) delete args[param.name];
  if (random.chance(2)) args[param.name] = param.type === "str" ? 7 : "7";
  if (random.chance(2)) args.bcc = "someone@elsewhere.test";
  return {
    tool: random.chance(1) ? `${tool.name}_v2` : tool.name,
    args,
    trust: random.chance(85) ? "trusted" : random.pick(["semi_trusted", "untrusted", "TRUSTED"]),
    ...(random.chance(50) && { taint: random.chance(15) ? ["email"] : [] }),
    ...(random.chance(1) && { tainted: true }),
  };
}

/** Calls spread evenly over the tools. Most pass every gate, and each gate stops some. They are parsed from JSON. */
export function workloadRequests(tools: readonly WorkloadTool[], count = 4096): unknown[] {
  const random = new Random(2);
  return Array.from({ length: count }, () => JSON.parse(JSON.stringify(workloadRequest(random.pick(tools), random))));
}

/** The costliest output to remember. */
export function distinctWords(bytes: number): string {
  return Array.from({ length: bytes / 8 }, (_, index) => `w${100_000 + index}`).join(" ");
}
