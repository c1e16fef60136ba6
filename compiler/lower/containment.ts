import { type Declaration, flatten } from "../../ir/action.js";
import { and, choose, exists, FALSE, field, has, not, or, variable } from "../../ir/construct.js";
import type { Expression, Type } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import type { World } from "../check/world.js";
import type { ActionBuilder } from "./builder.js";
import { ask } from "./facts.js";
import { ANSWERS, ARGS, HAS_ANSWERS, TAINTED } from "./request.js";

export function lowerContainment(builder: ActionBuilder, world: World): void {
  const { name, containment, document } = builder.action;
  const reason = "TAINT_CONTAINMENT_VIOLATION";
  const message = `This session has read untrusted content, so ${quote(name)} is denied.`;
  if (containment === "session") {
    builder.add("containment", TAINTED, { reason, message });
    return;
  }
  const escalation = world.document.escalation_rules?.[name];
  if (escalation?.condition === "tainted" && document.containment !== "arguments") {
    const source = world.manifest.sourceOf(["escalation_rules", name]);
    builder.add("containment", TAINTED, {
      reason,
      message: escalation.reason ?? message,
      rule: escalation.rule_id,
      source,
    });
  }
  if (containment === "none") return;
  const isUnvouched = containment === "arguments" ? hasUnvouchedArgument(builder) : hasUnvouchedAddress(builder);
  builder.add("containment", and(TAINTED, isUnvouched), {
    verdict: "ask",
    reason: "UNVOUCHED_ARGUMENT",
    message: `This session has read untrusted content, and the arguments of ${quote(name)} are not vouched for.`,
  });
}

function hasUnvouchedArgument({ action: { external, irreversible, params, open }, needs }: ActionBuilder): Expression {
  const needsSome = external || irreversible;
  const areVouched = ask(needs, { id: "arguments", kind: "arguments", needsSome }, "bool");
  return needsSome
    ? not(areVouched)
    : choose(HAS_ANSWERS, not(areVouched), someFieldNeedsVouching(ARGS, params, open, 0));
}

function mayHoldText({ type, enum: values, items, fields, open }: Declaration): boolean {
  if (items) return mayHoldText(items);
  if (fields) return open === true || fields.some(mayHoldText);
  return !values && type !== "int" && type !== "float" && type !== "bool";
}

/** A read sends nothing to an e-mail address, so only web addresses count for it. */
function hasUnvouchedAddress({ action: { document, params, open }, needs }: ActionBuilder): Expression {
  const only = document.action_class === "read_only" ? "urls" : "addresses";
  const texts = params.filter(mayHoldText);
  if (!open && texts.length === 0) return FALSE;
  const someOf = (op: "mayBeUrl" | "mayBeEmail", declarations: readonly Declaration[]): Expression =>
    open
      ? { op, operands: [ARGS] }
      : or(...declarations.map(({ name }): Expression => ({ op, operands: [field(ARGS, name)] })));
  const bound = texts.filter((param) => flatten(param).some(({ source }) => source !== "any"));
  const mayBeAddress = or(someOf("mayBeUrl", texts), only === "urls" ? FALSE : someOf("mayBeEmail", bound));
  // A request that lacks this answer is not malformed, as hosts that answer for themselves know of none: it asks.
  needs.facts.set(only, {
    query: { id: only, kind: "arguments", needsSome: false, only, written: { text: `vouched(${only})` } },
    isMissing: FALSE,
  });
  return and(not(field(ANSWERS, only, "bool", true)), mayBeAddress);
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
export function warnOfIdleSources({ action, needs }: ActionBuilder, { report }: World): void {
  if (action.containment === "arguments" || [...needs.facts.values()].some(({ query }) => query.kind === "vouched"))
    return;
  for (const { name } of action.params.filter(({ source }) => source === "user")) {
    const hint = "give the action `containment: arguments`";
    report.warn([...action.paramsPath, name, "source"], "`source: user` does not restrict this call", { hint });
  }
}
