import { parseMoment } from "../../compiler/check/time.js";
import { quote } from "../../ir/print.js";
import { USER_ROLE } from "../../runtime/approvals/roles.js";
import type { Approver } from "../../runtime/index.js";
import type { CompiledManifest } from "../manifest.js";
import { counted } from "../wording.js";
import type { InventoryFinding } from "./finding.js";

// What needs no traffic to be seen.

const DAY = 86_400_000;
const NEAR_DAYS = 30;

export function nearExpiries({ document, merged, policy }: CompiledManifest, now: number): InventoryFinding[] {
  const whole = { subject: policy.name, path: ["manifest"], expires: document.manifest?.expires, calls: "every call" };
  const rules = (document.rules ?? []).map(({ id, expires }, index) => {
    return { subject: id, path: ["rules", index], expires, calls: "every call of its actions" };
  });
  return [whole, ...rules].flatMap(({ subject, path, expires, calls }): InventoryFinding[] => {
    const left = (parseMoment(expires ?? "") ?? Number.POSITIVE_INFINITY) * 1000 - now;
    if (left > NEAR_DAYS * DAY) return [];
    const cause =
      left > 0
        ? `It expires on ${expires}, within ${counted(Math.ceil(left / DAY), "day")}, and ${calls} is then denied.`
        : `It expired on ${expires}, so ${calls} is denied.`;
    const source = merged.sourceOf([...path, "expires"]);
    return [{ kind: "expiry", subject, cause, next: "Review it, and move `expires` to a later date.", source }];
  });
}

export function emptyRoles({ policy }: CompiledManifest, people: readonly Approver[]): InventoryFinding[] {
  const findings = new Map<string, InventoryFinding>();
  for (const { decision, source } of policy.tools.flatMap(({ guards }) => guards)) {
    for (const role of decision.approvers ?? []) {
      if (role === USER_ROLE || findings.has(role) || people.some(({ roles }) => roles.includes(role))) continue;
      findings.set(role, {
        kind: "empty-role",
        subject: role,
        cause: `${quote(decision.rule ?? decision.action)} asks this role, and nobody is enrolled in it, so the call can never be approved.`,
        next: `Enroll someone: ahc approvals enroll NAME --role ${/^[\w.-]+$/.test(role) ? role : "ROLE"}`,
        source,
      });
    }
  }
  return [...findings.values()];
}
