import type { Source } from "../../ir/policy.js";

export const FINDING_KINDS = [
  "expiry",
  "empty-role",
  "lapsed-approvals",
  "unreported-calls",
  "rejected",
  "always-approved",
  "unknown-tool",
  "never-called",
] as const;

export interface InventoryFinding {
  readonly kind: (typeof FINDING_KINDS)[number];
  /** An action, a rule, a role or a tool. */
  readonly subject: string;
  /** What was seen, and why it is so. */
  readonly cause: string;
  /** One thing to do about it. */
  readonly next: string;
  readonly source?: Source;
}
