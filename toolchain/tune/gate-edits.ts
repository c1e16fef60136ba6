import type { Path } from "../../compiler/document/manifest.js";
import { capsOf } from "../caps.js";
import { roundedUp } from "../cost/rounding.js";
import { entryEdits } from "./conditions.js";
import { limitsNear, type ManifestEdit, type Miss, moves } from "./edit.js";

// Edits to budgets, approvals and capabilities.

/** Each budget of this file, under the id that a decision names it by. */
function budgetsOf({ version: { source, document } }: Miss): { readonly id: string; readonly path: Path }[] {
  const { budgets: dollars = {}, policies = [] } = document.economic ?? {};
  return [
    ...capsOf(document),
    ...Object.keys(dollars).map((id) => ({ id, path: ["economic", "budgets", id] })),
    ...policies.flatMap(({ id }, index) =>
      [[], ["per_request"], ["per_session"]].map((keys) => ({
        id,
        path: ["economic", "policies", index, "budget_override", ...keys],
      })),
    ),
  ].filter(({ path }) => typeof source.at(path) === "number");
}

/** The budget that stopped the call, or those that were to. */
export function* moveBudget(miss: Miss): Generator<ManifestEdit> {
  const { version, decision, wanted, dollars } = miss;
  const wasStopped = decision.reason === "BUDGET_EXCEEDED";
  if (!wasStopped && wanted.reason !== "BUDGET_EXCEEDED" && !wanted.rule && miss.earlier.length === 0) return;
  for (const { id, path } of budgetsOf(miss)) {
    if (id !== (wasStopped ? decision.rule : (wanted.rule ?? id))) continue;
    const old = version.source.at(path) as number;
    const editTo = (limit: number): ManifestEdit => ({
      summary: `Change the budget ${id} from ${old} to ${limit}`,
      text: version.source.set(path, limit),
    });
    if (path[0] === "economic") yield* dollars.map((amount) => editTo(Number(roundedUp(amount))));
    else yield* moves(old, limitsNear(old, id, miss), editTo);
  }
}

export function* changeApproval({ version: { source }, action, decision, wanted }: Miss): Generator<ManifestEdit> {
  const required = wanted.reason === "APPROVAL_REQUIRED";
  if (!action || !source.at(["actions", action.name]) || required === (decision.reason === "APPROVAL_REQUIRED")) return;
  if (!required && wanted.verdict !== "allow") return;
  const summary = `${required ? "Require" : "No longer require"} approval for every call of ${action.name}`;
  yield { summary, text: source.set(["actions", action.name, "requires_approval"], required) };
}

export function* grantCapability({ version, decision }: Miss): Generator<ManifestEdit> {
  if (decision.reason !== "CAPABILITY_MISSING") return;
  const matrix = Object.entries(version.document.capability_matrix ?? {}) as [string, readonly string[]][];
  const all = new Set(matrix.flatMap(([, capabilities]) => capabilities));
  for (const [level, held] of matrix) {
    const path = ["capability_matrix", level];
    const lacking = [...all].filter((capability) => !held.includes(capability));
    if (Array.isArray(version.source.at(path)))
      yield* entryEdits(version, path, held, lacking, `the capabilities of ${level}`);
  }
}
