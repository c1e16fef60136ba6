import type { Subject } from "../../analysis/subject.js";
import type { Action, Declaration } from "../../ir/action.js";
import { and } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import type { Guard } from "../../ir/policy.js";
import { printExpression, quote } from "../../ir/print.js";
import { requestPath, substitute } from "../../ir/traverse.js";

// The edits in words. Each part of a policy is a thing with aspects, and the two policies' things are compared.

type Things = Map<string, Map<string, string>>;

const MAX_SHOWN = 120;
const GATE_NOUNS: Partial<Record<Guard["gate"], string>> = {
  rules: "rule",
  budgets: "budget",
  approval: "escalation",
  containment: "taint rule",
};

const listed = (names: readonly string[]): string => [...new Set(names)].sort().join(", ") || "none";

/** As it would be written: parsing and the skipping of granted asks go without saying. */
function conditionText(when: Expression): string {
  const isGrant = ({ operands: [test] }: Expression): boolean =>
    test?.op === "in" && requestPath(test.operands[1])?.join() === "sessionFacts,granted";
  const plain = (node: Expression): Expression | undefined => {
    if (node.op === "if" && requestPath(node.operands[0].operands[0] ?? node)?.join() === "sessionFacts,answers")
      return substitute(node.operands[1], plain);
    const isImplied =
      node.op === "parse" || (node.op === "field" && node.name === "text" && node.operands[0].op === "parse");
    return isImplied ? substitute(node.operands[0] as Expression, plain) : undefined;
  };
  const parts = (when.op === "and" ? when.operands : [when]).filter((part) => !isGrant(part));
  return printExpression(substitute(and(...parts), plain))
    .replace(/\.folder\.startsWith\(("(?:[^"\\]|\\.)*")(?:\.folder)?\)/g, ".within($1)")
    .replace(/sessionFacts\.answers\["([^"#]*)(?:#\w+)?"\]/g, "$1");
}

function declarationText({
  type,
  required,
  items,
  fields,
  open,
  name: _,
  description: __,
  vouchedWhen,
  ...limits
}: Declaration): string {
  const inner = items
    ? ` of ${declarationText(items)}`
    : fields
      ? ` {${fields.map((each) => `${each.name}: ${declarationText(each)}`).join("; ")}}`
      : "";
  const notes = Object.entries(limits).map(([key, value]) => `${key} ${quote(value)}`);
  if (vouchedWhen) notes.push(`vouched when ${conditionText(vouchedWhen)}`);
  return [`${required ? "required" : "optional"} ${type}${inner}`, ...(open ? ["open"] : []), ...notes].join(", ");
}

function actionAspects(action: Action, subject: Subject): [string, string][] {
  const { output, cost, observability } = action;
  return [
    ["class", action.class],
    ["tools", listed(subject.toolsOf(action.name).map(({ name }) => name))],
    ["undeclared arguments", action.open ? "allowed" : "refused"],
    ["containment", action.containment],
    ["output", output.trust],
    ["channel", output.channel],
    ["data classes", listed(output.data)],
    [
      "vouching fields",
      listed(
        output.vouches.map(
          ({ field, when }) => `${field}${when ? ` when ${conditionText(subject.intern(when))}` : ""}`,
        ),
      ),
    ],
    ["cost", [`$${cost.fixed}`, cost.model, cost.maxOutputTokens].filter((part) => part !== null).join(", ")],
    ["logged arguments", listed(observability.log)],
    ["redacted arguments", listed(observability.redact)],
    ...action.params.map((param): [string, string] => [`param ${quote(param.name)}`, declarationText(param)]),
  ];
}

function thingsOf(subject: Subject): Things {
  const { policy } = subject;
  const things: Things = new Map(
    policy.actions.map((action) => [`action ${quote(action.name)}`, new Map(actionAspects(action, subject))]),
  );
  const gathered = new Map<string, Map<string, Set<string>>>();
  const note = (thing: string, aspect: string, value: string): void => {
    const aspects = gathered.get(thing) ?? new Map<string, Set<string>>();
    gathered.set(thing, aspects.set(aspect, (aspects.get(aspect) ?? new Set<string>()).add(value)));
  };
  const texts = new Map<Expression, string>();
  const textOf = (when: Expression): string =>
    texts.get(when) ?? (texts.set(when, conditionText(when)).get(when) as string);
  for (const { when, decision, gate } of policy.tools.flatMap((tool) => subject.guardsOf(tool))) {
    const { action, rule, verdict, approvers = [], message, reason } = decision;
    if (["schema", "facts", "passed", "resolution"].includes(gate) || reason === "ENGINE_ERROR") continue;
    if (rule === null) {
      const aspect = { capability: "lack of capability", zones: "forbidden transitions", approval: "escalation" }[
        gate as string
      ];
      if (aspect) note(`action ${quote(action)}`, aspect, `when ${textOf(when)}`);
      continue;
    }
    const thing = `${GATE_NOUNS[gate]} ${quote(rule)}`;
    note(thing, "verdict", verdict);
    note(thing, "actions", action ?? "");
    if (gate !== "budgets" || !policy.economics?.limits.some(({ id }) => id === rule))
      note(thing, "condition", textOf(when));
    note(thing, "approvers", listed(approvers));
    if (gate === "rules") note(thing, "message", quote(message));
  }
  const { callers, context, dataClasses, economics, counters, invariants } = policy;
  note("callers", "trust levels", callers.levels.join(" < "));
  note("callers", "default trust", callers.defaultLevel);
  note("data", "classes", listed(dataClasses));
  for (const { when, decision } of subject.entry)
    if (decision.reason === "POLICY_EXPIRED") note("expiry", "condition", textOf(when));
  for (const { name, level } of callers.actors) note(`actor ${quote(name)}`, "trust", level);
  for (const member of context) note(`context ${quote(member.name)}`, "type", declarationText(member));
  for (const { id, scope } of counters) note(`counter ${id}`, "scope", scope);
  for (const { id, per, amount } of economics?.limits ?? []) note(`budget ${quote(id)}`, `dollars per ${per}`, amount);
  for (const { name, inputPer1k, outputPer1k } of economics?.models ?? [])
    note(`model ${quote(name)}`, "price", `${inputPer1k} in, ${outputPer1k} out`);
  if (economics) note("economics", "uncertainty multiplier", economics.multiplier);
  for (const { id, cases } of invariants)
    for (const { when } of cases) note(`invariant ${quote(id)}`, "condition", textOf(subject.intern(when)));
  for (const [thing, aspects] of gathered) {
    const values = [...aspects].map(([aspect, each]): [string, string] => [aspect, listed([...each])]);
    things.set(thing, new Map([...(things.get(thing) ?? []), ...values]));
  }
  return things;
}

/** Both texts from a little before they part. */
function contrast(before: string, after: string): string {
  let shared = 0;
  while (shared < before.length && before[shared] === after[shared]) shared++;
  const start = Math.max(before.length, after.length) > MAX_SHOWN ? Math.max(0, shared - MAX_SHOWN / 3) : 0;
  const excerpt = (text: string): string =>
    `${start > 0 ? "…" : ""}${text.slice(start, start + MAX_SHOWN)}${text.length > start + MAX_SHOWN ? "…" : ""}`.toWellFormed();
  return `${excerpt(before)} → ${excerpt(after)}`;
}

export function describeChanges(before: Subject, after: Subject): string[] {
  const [old, young] = [thingsOf(before), thingsOf(after)];
  return [...new Set([...old.keys(), ...young.keys()])].flatMap((thing) => {
    const [was, is] = [old.get(thing), young.get(thing)];
    if (!was || !is) return `${thing} was ${is ? "added" : "removed"}`;
    return [...new Set([...was.keys(), ...is.keys()])]
      .filter((aspect) => was.get(aspect) !== is.get(aspect))
      .map((aspect) => `${thing}, ${aspect}: ${contrast(was.get(aspect) ?? "none", is.get(aspect) ?? "none")}`);
  });
}
