import type { Decision } from "../../ir/decision.js";
import type { Guard, Policy } from "../../ir/policy.js";
import { quote } from "../../ir/print.js";
import { comments, conditionLines } from "../comments.js";
import { decisionName } from "../naming.js";
import { atom, constant } from "./clause.js";
import { modesOfView } from "./engine/view.js";
import { SharedDefinitions, titled } from "./shared.js";
import { Translation } from "./translate.js";
import { VIEWS } from "./views.js";

const INPUTS = [...VIEWS]
  .map(([name, view]) => `% ${view.holds}\n.input ${atom(name, [...modesOfView(view)])}`)
  .join("\n");

const READING = `% An argument. What is absent is null.
.demand arg(+, -)
arg(Name, Value) :- args(Args), field(Args, Name, Value).

% An argument or a member as a type. What is absent is its empty value.
.demand arg_as(+, +, -)
arg_as(Name, Type, Value) :- arg(Name, Raw), read(Raw, Type, Value).
.demand field_as(+, +, +, -)
field_as(Dict, Name, Type, Value) :- field(Dict, Name, Raw), read(Raw, Type, Value).`;

const DECIDING = `% A guard's number is its rank: of those that hold, the lowest decides. What it decides is
% outcome(Guard, Verdict, Reason, Action, Rule, Message, Approvers).
.demand refuses(-)
.demand fires(+, -)
decision(Guard) :- not refuses(_), tool(Tool), Guard = min G : fires(Tool, G).
decision(Guard) :- Guard = min G : refuses(G).
decision(Guard) :- unnamed(Tool), Pattern = min P : serves(Tool, P), Guard = min G : fires(Pattern, G).
decision(0) :- unnamed(Tool), not serves(Tool, _).

% A tool with no guards under its own name is served by the first pattern that fits it.
.demand serves(+, -)
unnamed(Tool) :- not refuses(_), tool(Tool), not fires(Tool, _).`;

export function emitProgram(policy: Policy): string {
  const shared = new SharedDefinitions(policy);
  let count = 0;
  const writeGuards = (guards: readonly Guard[], relation: string, key: readonly string[]): string[] =>
    guards.map((guard) => {
      const number = ++count;
      const translation = new Translation(`${guard.decision.verdict}_${decisionName(guard)}_${number}`, shared);
      translation.holdsWhen(atom(relation, [...key, String(number)]), guard.when);
      return comment(guard) + [...translation.lines(), outcome(number, guard.decision)].join("\n");
    });

  const entry = writeGuards(policy.entry, "refuses", []);
  let patterns = 0;
  const tools = policy.tools.flatMap(({ name, glob, guards }) => {
    if (!glob) return titled(`Tool ${quote(name)}`, writeGuards(guards, "fires", [constant(name)]));
    const pattern = String(++patterns);
    const serves = `serves(Tool, ${pattern}) :- fits(Tool, ${constant(name.split("*"))}).`;
    return titled(`Tools ${quote(name)}`, [serves, ...writeGuards(guards, "fires", [pattern])]);
  });

  return `${[
    `% Policy ${quote(policy.name)}, compiled by ahc. Edit the manifest, not this file.`,
    ...titled("Inputs: the request, and functions of values. A + column must be bound.", [INPUTS, READING]),
    ...titled("The decision", [DECIDING, outcome(0, policy.unknownTool)]),
    ...titled("Every request", entry),
    ...tools,
    ...shared.paragraphs(),
  ].join("\n\n")}\n`;
}

function comment(guard: Guard): string {
  const { decision, source } = guard;
  const { rule } = decision;
  const parts = [rule === null ? "" : `rule ${quote(rule)}`, source ? `${quote(source.file)}:${source.line}` : ""];
  const origin = parts.filter(Boolean).join(", ");
  return comments("%", [...(origin ? [origin] : []), ...conditionLines(guard)]);
}

function outcome(guard: number, { verdict, reason, action, rule, message, approvers }: Decision): string {
  return `${atom("outcome", [guard, verdict, reason, action, rule, message, approvers ?? null].map(constant))}.`;
}
