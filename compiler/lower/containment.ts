import type { Declaration } from "../../ir/action.js";
import { and, choose, exists, FALSE, field, has, not, or, TRUE, variable } from "../../ir/construct.js";
import { member } from "../../ir/data.js";
import type { Expression, Type } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import { flatten } from "../check/declarations.js";
import type { World } from "../check/world.js";
import type { ManifestDocument } from "../document/schema.js";
import type { Draft } from "./draft.js";
import { ask } from "./facts.js";
import { ARGS, HAS_ANSWERS, TAINTED } from "./request.js";

type Escalation = NonNullable<ManifestDocument["escalation_rules"]>[string];

export function escalationOf(name: string, { document }: World): Escalation | undefined {
  return member(document.escalation_rules, name) as Escalation | undefined;
}

export function lowerContainment(draft: Draft, world: World): void {
  const { name, containment, external, irreversible, params, open, document } = draft.action;
  const reason = "TAINT_CONTAINMENT_VIOLATION";
  const message = `This session has read untrusted content, so ${quote(name)} is denied.`;
  if (containment === "session") {
    draft.add("containment", TAINTED, { reason, message });
    return;
  }
  const escalation = escalationOf(name, world);
  if (escalation?.condition === "tainted" && document.containment !== "arguments") {
    const source = world.manifest.sourceOf(["escalation_rules", name]);
    draft.add("containment", TAINTED, {
      reason,
      message: escalation.reason ?? message,
      rule: escalation.rule_id,
      source,
    });
  }
  if (containment === "none") return;
  const needsSome = external || irreversible;
  const areVouched = ask(draft.needs, { id: "arguments", kind: "arguments", needsSome }, "bool");
  const withoutSession = needsSome ? TRUE : someFieldNeedsVouching(ARGS, params, open, 0);
  draft.add(
    "containment",
    and(TAINTED, needsSome ? not(areVouched) : choose(HAS_ANSWERS, not(areVouched), withoutSession)),
    {
      verdict: "ask",
      reason: "UNVOUCHED_ARGUMENT",
      message: `This session has read untrusted content, and the arguments of ${quote(name)} are not vouched for.`,
    },
  );
}

// Without a session nothing is vouched for, so a call passes only if nothing in it needs to be.

function someFieldNeedsVouching(
  parent: Expression,
  fields: readonly Declaration[],
  open: boolean,
  depth: number,
): Expression {
  const hasUndeclared = open ? not({ op: "closed", operands: [parent], keys: fields.map(({ name }) => name) }) : FALSE;
  const declared = fields.map((declaration) => {
    const read = (type: Type): Expression => field(parent, declaration.name, type);
    return and(has(read("data")), needsVouching(declaration, read, depth));
  });
  return or(...declared, hasUndeclared);
}

function needsVouching(declaration: Declaration, read: (type: Type) => Expression, depth: number): Expression {
  const { type, source, items, fields } = declaration;
  if (fields) return someFieldNeedsVouching(read("data"), fields, declaration.open === true, depth + 1);
  if (items && items.type !== "list" && flatten(items).some((inner) => inner.source !== source)) {
    const name = `element${depth || ""}`;
    return exists(
      read({ list: "data" }),
      name,
      needsVouching(items, () => variable(name, "data"), depth + 1),
    );
  }
  if (flatten(declaration).every((inner) => inner.source === "any" && inner.type !== "url")) {
    return type === "int" || type === "float" || type === "bool"
      ? FALSE
      : { op: "mayHoldLink", operands: [read("data")] };
  }
  return { op: "filled", operands: [read("data")] };
}

/** `source: user` reads like a restriction, but only containment by arguments and `vouched(…)` look at it. */
export function warnOfIdleSources({ action, needs }: Draft, { report }: World): void {
  if (action.containment === "arguments" || [...needs.facts.values()].some(({ query }) => query.kind === "vouched"))
    return;
  for (const { name } of action.params.filter(({ source }) => source === "user")) {
    const hint = "give the action `containment: arguments`";
    report.warn([...action.paramsPath, name, "source"], "`source: user` does not restrict this call", { hint });
  }
}
