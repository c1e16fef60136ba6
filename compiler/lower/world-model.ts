import { isIn, literal, not, or, TRUE } from "../../ir/construct.js";
import type { Gate } from "../../ir/policy.js";
import { quote } from "../../ir/print.js";
import type { World } from "../check/world.js";
import type { ActionBuilder, GuardOutcome } from "./builder.js";
import type { Compilation } from "./compilation.js";
import { DATA } from "./request.js";

// The gates that the world model sets: capabilities, zones and confirmations.

export function lowerCapabilities(builder: ActionBuilder, { caller }: Compilation): void {
  const { name, capabilities } = builder.action;
  const message = `The caller lacks a capability that ${quote(name)} needs: ${capabilities.join(", ")}.`;
  const written = { text: `the caller lacks ${capabilities.map(quote).join(" or ")}` };
  builder.add("capability", not(caller.has(capabilities)), { reason: "CAPABILITY_MISSING", message, written });
}

function addIfHolding(builder: ActionBuilder, gate: Gate, classes: readonly string[], outcome: GuardOutcome): void {
  const written = { text: classes.map((name) => `${quote(name)} in data`).join(" || ") };
  builder.add(gate, or(...classes.map((name) => isIn(literal(name), DATA))), { ...outcome, written });
}

export function lowerZonesAndApproval(builder: ActionBuilder, world: World): void {
  const { zones, manifest, report } = world;
  const { name, document, path } = builder.action;
  const surface = zones.surfaces.get(name);
  const escalation = world.document.escalation_rules?.[name];
  if (escalation?.rule_id) report.checkName(escalation.rule_id, ["escalation_rules", name, "rule_id"]);
  const approval = { verdict: "ask", reason: "APPROVAL_REQUIRED", rule: escalation?.rule_id } as const;

  const alwaysAsks =
    zones.blocks(document.confirmation_class, [...path, "confirmation_class"]) || document.requires_approval;
  if (alwaysAsks) {
    const given = escalation?.condition === "tainted" ? undefined : escalation?.reason;
    builder.add("approval", TRUE, {
      ...approval,
      message: given ?? `A person must approve ${quote(name)}.`,
      written: { text: "always" },
    });
  } else if (escalation && escalation.condition !== "tainted" && !surface) {
    const hint = `give ${quote(name)} \`requires_approval: true\``;
    report.warn(["escalation_rules", name], "this entry does nothing: the action never asks for approval", {
      part: "key",
      hint,
    });
  }

  for (const { from, to, classes, effect, path: written } of zones.transitions) {
    if (!surface?.zones.has(to)) continue;
    const source = manifest.sourceOf(written);
    const crossing = `Data of ${quote(from)} may not enter ${quote(to)}`;
    if (effect === "deny")
      addIfHolding(builder, "zones", classes, { reason: "TRANSITION_FORBIDDEN", message: `${crossing}.`, source });
    if (effect === "ask" && !alwaysAsks)
      addIfHolding(builder, "approval", classes, { ...approval, message: `${crossing} without approval.`, source });
  }
  for (const held of alwaysAsks ? [] : (surface?.affected ?? [])) {
    const message = `The session holds ${quote(held)} data, which ${quote(name)} may affect only with approval.`;
    if (zones.confirmed.has(held)) addIfHolding(builder, "approval", [held], { ...approval, message });
  }
}
