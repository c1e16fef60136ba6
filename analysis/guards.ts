import { and, equals, FALSE, isIn, literal, literalList, not, or } from "../ir/construct.js";
import { type Decision, VERDICTS } from "../ir/decision.js";
import type { Expression } from "../ir/expression.js";
import type { Guard, Policy, Tool } from "../ir/policy.js";
import { escapeRegex } from "../parsed/glob.js";
import { TOOL } from "./requests.js";

// What a list of guards decides, as conditions on the request.

export const isAsk = ({ decision }: Guard): boolean => decision.verdict === "ask";

/** Whether the first guard that holds is one of the chosen. */
export function decidedBy(guards: readonly Guard[], isChosen: (guard: Guard) => boolean): Expression {
  const runs: { readonly chosen: boolean; readonly conditions: Expression[] }[] = [];
  for (const guard of guards) {
    const chosen = isChosen(guard);
    if (runs.at(-1)?.chosen !== chosen) runs.push({ chosen, conditions: [] });
    runs.at(-1)?.conditions.push(guard.when);
  }
  return runs.reduceRight(
    (later, { chosen, conditions }) => (chosen ? or(...conditions, later) : and(not(or(...conditions)), later)),
    FALSE,
  );
}

export function givesVerdict(guards: readonly Guard[], ...verdicts: Decision["verdict"][]): Expression {
  return decidedBy(guards, ({ decision }) => verdicts.includes(decision.verdict));
}

export function isStricter(strict: readonly Guard[], loose: readonly Guard[]): Expression {
  return or(
    ...VERDICTS.map((verdict, rank) =>
      and(givesVerdict(strict, verdict), givesVerdict(loose, ...VERDICTS.slice(rank + 1))),
    ),
  );
}

function fitsName({ name, glob }: Tool): Expression {
  if (!glob) return equals(TOOL, literal(name));
  return { op: "matches", operands: [TOOL], pattern: `(?s)^${name.split("*").map(escapeRegex).join(".*")}$` };
}

/** Whether the request's name leads to this tool of the policy or, with none, to no tool. */
export function isServedBy({ tools }: Policy, tool: Tool | undefined): Expression {
  if (tool && !tool.glob) return fitsName(tool);
  const earlier = tool ? tools.slice(0, tools.indexOf(tool)) : tools;
  const names = earlier.flatMap(({ name, glob }) => (glob ? [] : name));
  const others = [isIn(TOOL, literalList(names)), ...earlier.filter(({ glob }) => glob).map(fitsName)];
  return and(...(tool ? [fitsName(tool)] : []), not(or(...others)));
}
