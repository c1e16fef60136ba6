import { basename, relative, sep } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { SolverOptions } from "../../analysis/index.js";
import { MissingPackage } from "../../runtime/optional.js";
import { type Diff, diff } from "../diff/index.js";
import type { CompiledManifest } from "../manifest.js";
import type { Scenario } from "../scenarios/index.js";
import type { BudgetSetting } from "./budgets.js";
import { type EditProposal, propose, type Unfixed } from "./proposals.js";
import { Version } from "./version.js";

export interface TuneOptions extends SolverOptions {
  /** What actual costs suggest, as `readTraces` gives it. */
  readonly budgets?: readonly BudgetSetting[];
}

export interface Suggestion extends Pick<EditProposal, "edits" | "fixes"> {
  readonly patch: string;
  /** Null if the solver is not installed. */
  readonly diff: Diff | null;
}

export interface Tuning {
  /** The scenarios that passed already. */
  readonly passing: number;
  readonly fixed: number;
  /** Each builds on those before it. */
  readonly suggestions: readonly Suggestion[];
  readonly unfixed: readonly Unfixed[];
  readonly notes: readonly string[];
  /** All suggestions as one. */
  readonly patch: string;
  /** The manifest with that applied. */
  readonly text: string;
}

/** For `git apply` and `patch -p1`, in the working folder or, if the manifest lies outside that, in its own. */
function patchOf(before: Version, after: Version): string {
  const path = relative(".", before.file).replaceAll(sep, "/");
  const name = path.startsWith("../") ? basename(path) : path;
  const header = name.includes(" ") ? "" : undefined;
  return createTwoFilesPatch(`a/${name}`, `b/${name}`, before.text, after.text, header, header, {
    context: 3,
    headerOptions: FILE_HEADERS_ONLY,
  });
}

function nullIfMissing(error: Error): null {
  if (error instanceof MissingPackage) return null;
  throw error;
}

/** The smallest patches that make failing scenarios pass and break no other, each with what it widens. */
export async function tune(
  { text, file, policy }: CompiledManifest,
  scenarios: readonly Scenario[],
  options: TuneOptions = {},
): Promise<Tuning> {
  const original = new Version(text, file, policy);
  const { proposals, unfixed, notes } = await propose(original, scenarios, options.budgets ?? []);
  const suggestions: Suggestion[] = [];
  for (const { edits, fixes, before, after } of proposals) {
    const found = await diff(before, after, options).catch(nullIfMissing);
    suggestions.push({ edits, fixes, patch: patchOf(before, after), diff: found });
  }
  const final = proposals.at(-1)?.after;
  const fixed = proposals.reduce((sum, { fixes }) => sum + fixes.length, 0);
  return {
    passing: scenarios.length - fixed - unfixed.length,
    fixed,
    suggestions,
    unfixed,
    notes,
    patch: final ? patchOf(original, final) : "",
    text: final?.text ?? text,
  };
}
