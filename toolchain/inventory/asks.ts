import { getOrInsert, groupBy } from "../../ir/maps.js";
import type { Policy } from "../../ir/policy.js";
import type { CallEvent, HistoryEvent } from "../../runtime/index.js";
import { counted } from "../wording.js";
import type { InventoryFinding } from "./finding.js";

/** So many answers of one kind are a habit. */
const ENOUGH_ANSWERS = 3;

type AskTally = { readonly first: CallEvent } & Record<"approved" | "rejected" | "lapsed" | "unknown", number>;

/** By the rule that asked, or by the gate and action where none did. `open` has the approvals that still wait. */
function tally(events: readonly HistoryEvent[], open: ReadonlySet<string>): Map<string, AskTally> {
  const keyOf = (session: string, approval: unknown, call: unknown): string =>
    JSON.stringify(approval ?? [session, call]);
  const calls = events.filter((event) => event.kind === "call");
  const notes = events.filter((event) => event.kind === "note");
  const asks = new Map(calls.map((ask) => [keyOf(ask.session, ask.approval, ask.call), ask]));
  const answers = groupBy(notes, ({ session, data }) => keyOf(session, data?.approval, data?.call));
  const tallies = new Map<string, AskTally>();
  for (const [key, ask] of asks) {
    const subject = ask.rule ?? `${ask.action} (${ask.reason})`;
    const own = getOrInsert(tallies, subject, () => ({ first: ask, approved: 0, rejected: 0, lapsed: 0, unknown: 0 }));
    const given = answers.get(key) ?? [];
    if (given.some(({ name }) => name === "reject")) own.rejected++;
    else if (given.length >= Math.max(ask.approval ? (ask.approvers?.length ?? 0) : 0, 1)) own.approved++;
    // A host that asks its user by itself reports no No.
    else if (!ask.approval) own.unknown++;
    else if (!open.has(ask.approval)) own.lapsed++;
  }
  return tallies;
}

function loosening({ reason }: CallEvent): string {
  if (reason === "RULE_MATCHED") return "Narrow the rule's `when`, or give it `remember`.";
  if (reason === "UNVOUCHED_ARGUMENT")
    return "Have the output that supplies its values vouch for them: see `ahc explain --history`.";
  return "Replace the confirmation with a rule that asks only for the risky calls.";
}

/** `events` are asks and their answers. */
export function askFindings(
  policy: Policy,
  events: readonly HistoryEvent[],
  open: ReadonlySet<string>,
): InventoryFinding[] {
  const guards = policy.tools.flatMap((tool) => tool.guards).filter(({ decision }) => decision.verdict === "ask");
  return [...tally(events, open)].flatMap(([subject, { first, approved, rejected, lapsed, unknown }]) => {
    const guard = guards.find(
      ({ decision: { rule, action, reason } }) =>
        rule === first.rule && action === first.action && reason === first.reason,
    );
    // The manifest no longer asks this.
    if (!guard) return [];
    const findings: InventoryFinding[] = [];
    const add = (kind: InventoryFinding["kind"], cause: string, next: string): void => {
      findings.push({ kind, subject, cause, next, source: guard.source });
    };
    const asks = counted(approved + rejected + lapsed + unknown, "ask");
    if (approved >= ENOUGH_ANSWERS && rejected + unknown === 0)
      add(
        "always-approved",
        `It was approved ${approved} times and never rejected, so it only interrupts.`,
        loosening(first),
      );
    if (rejected >= ENOUGH_ANSWERS) {
      const next =
        approved === 0
          ? "Deny these calls in a rule, in place of asking."
          : "Deny the calls that people reject in a rule of its own.";
      add("rejected", `People rejected ${rejected} of its ${asks}: the agent keeps trying what is not wanted.`, next);
    }
    if (lapsed > 0) {
      const cause = `${lapsed} of its ${asks} lapsed before ${first.approvers?.join(" and ") || "anyone"} answered.`;
      add("lapsed-approvals", cause, "Announce asks to the people who answer them, by the server's webhook.");
    }
    return findings;
  });
}
