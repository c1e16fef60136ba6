import type { Dice } from "../equivalence/generators/dice.js";
import { diceFrom } from "./dice.js";
import type { Condition, Param, WorkloadTool } from "./workload.js";

const WORDS = "please review the quarterly figures before our meeting and confirm with finance".split(" ");

function freeValue({ type }: Param, dice: Dice): unknown {
  if (type === "str") return dice.several(WORDS, 1 + dice.below(5)).join(" ");
  return type === "int" ? dice.below(1000) : dice.chance(0.5);
}

function judgedValue(condition: Condition, fires: boolean, dice: Dice): unknown {
  const word = dice.pick(WORDS);
  switch (condition.test) {
    case "above":
      return dice.below(condition.limit) + (fires ? condition.limit + 1 : 0);
    case "notAmong":
      return fires ? word : dice.pick(condition.values);
    case "startsWith":
      return `${fires ? condition.text : "/srv/"}${word}`;
    case "lacksSuffix":
      return `${word}${fires ? "@elsewhere.test" : condition.text}`;
    case "contains":
      return [...dice.several(WORDS, 6), fires ? condition.text : word].join(" ");
    case "isSet":
      return fires;
  }
}

function workloadRequest(tool: WorkloadTool, dice: Dice): object {
  const args: Record<string, unknown> = {};
  for (const param of tool.params) {
    const condition = tool.rules.find((rule) => rule.condition.param === param.name)?.condition;
    if (condition) args[param.name] = judgedValue(condition, dice.chance(0.1), dice);
    else if (param.required || dice.chance(0.5)) args[param.name] = freeValue(param, dice);
  }
  const param = dice.pick(tool.params);
  if (dice.chance(0.02)) delete args[param.name];
  if (dice.chance(0.02)) args[param.name] = param.type === "str" ? 7 : "7";
  if (dice.chance(0.02)) args.bcc = "someone@elsewhere.test";
  return {
    tool: dice.chance(0.01) ? `${tool.name}_v2` : tool.name,
    args,
    trust: dice.chance(0.85) ? "trusted" : dice.pick(["semi_trusted", "untrusted", "TRUSTED"]),
    ...(dice.chance(0.5) && { taint: dice.chance(0.15) ? ["email"] : [] }),
    ...(dice.chance(0.01) && { tainted: true }),
  };
}

/** Calls spread evenly over the tools. Most pass every gate, and each gate stops some. They are parsed from JSON. */
export function workloadRequests(tools: readonly WorkloadTool[], count = 4096): unknown[] {
  const dice = diceFrom(2);
  return Array.from({ length: count }, () => JSON.parse(JSON.stringify(workloadRequest(dice.pick(tools), dice))));
}

/** The costliest output to remember. */
export function distinctWords(bytes: number): string {
  return Array.from({ length: bytes / 8 }, (_, index) => `w${100_000 + index}`).join(" ");
}
