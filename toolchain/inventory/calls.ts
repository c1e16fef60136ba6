import { didYouMean } from "../../compiler/diagnostics/suggest.js";
import type { Policy } from "../../ir/policy.js";
import type { CallEvent, Total } from "../../runtime/index.js";
import { counted } from "../wording.js";
import type { InventoryFinding } from "./finding.js";

/** So many missing results are not all still on their way. */
const MORE_THAN_RUNNING = 3;

export function countOf(totals: readonly Total[], holds: (total: Total) => boolean): number {
  return totals.reduce((sum, total) => (holds(total) ? sum + total.count : sum), 0);
}

/** `running` has the actions that were called a moment ago. */
export function unreportedCalls(
  { actions }: Policy,
  totals: readonly Total[],
  running: ReadonlySet<unknown>,
): InventoryFinding[] {
  return actions.flatMap(({ name, source }): InventoryFinding[] => {
    const allowed = countOf(totals, ({ action, verdict }) => action === name && verdict === "allow");
    const missing = allowed - countOf(totals, ({ action, kind }) => action === name && kind === "result");
    if (missing < (running.has(name) ? MORE_THAN_RUNNING : 1)) return [];
    const cause = `The host reported no result for ${missing} of ${counted(allowed, "allowed call")}, so their outputs were never read for provenance, records or costs.`;
    const next = "Have the host record every result, errors too.";
    return [{ kind: "unreported-calls", subject: name, cause, next, source }];
  });
}

export function unknownTools(policy: Policy, calls: readonly CallEvent[]): InventoryFinding[] {
  const names = policy.tools.map(({ name }) => name);
  const counts = new Map<string, number>();
  for (const { tool } of calls) if (!names.includes(tool)) counts.set(tool, (counts.get(tool) ?? 0) + 1);
  return Array.from(counts, ([tool, count]) => {
    const hint = didYouMean(tool, names);
    const cause = `It was called ${counted(count, "time")} and denied, as the manifest has no such tool${hint ? `: ${hint}` : "."}`;
    return {
      kind: "unknown-tool",
      subject: tool,
      cause,
      next: "Declare it under `actions`, or take it from the agent.",
    };
  });
}

export function neverCalled(
  actions: Policy["actions"],
  totals: readonly Total[],
  calls: number,
  unknown: readonly InventoryFinding[],
): InventoryFinding[] {
  const called = new Set(totals.filter(({ kind }) => kind === "call").map(({ action }) => action));
  return actions
    .filter(({ name }) => !called.has(name))
    .map(({ name, source }) => {
      const alike = unknown.find(({ subject }) => didYouMean(subject, [name]))?.subject;
      const [cause, next] = alike
        ? [`The agent calls ${JSON.stringify(alike)}, which the manifest does not have.`, "Rename the action to match."]
        : [
            `None of ${counted(calls, "call")} was for it: the agent has no such tool, or no need of it.`,
            "Remove it from the manifest, which then denies it.",
          ];
      return { kind: "never-called", subject: name, cause, next, source };
    });
}
