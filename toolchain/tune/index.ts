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

export interface Suggestion {
  readonly edits: readonly string[];
  /** The names of the scenarios that pass from here on. */
  readonly fixes: readonly string[];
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
  readonly unfixed: readonly (Omit<Unfixed, "scenario"> & Pick<Scenario, "name" | "file" | "line">)[];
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

async function toSuggestion(
  { edits, fixes, before, after }: EditProposal,
  options: SolverOptions,
): Promise<Suggestion> {
  const found = await diff(before, after, options).catch((error: Error) => {
    if (!(error instanceof MissingPackage)) throw error;
    return null;
  });
  return { edits, fixes: fixes.map(({ name }) => name), patch: patchOf(before, after), diff: found };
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
  for (const proposal of proposals) suggestions.push(await toSuggestion(proposal, options));
  const final = proposals.at(-1)?.after;
  const fixed = proposals.reduce((sum, { fixes }) => sum + fixes.length, 0);
  return {
    passing: scenarios.length - fixed - unfixed.length,
    fixed,
    suggestions,
    unfixed: unfixed.map(({ scenario: { name, file, line }, ...rest }) => ({ name, file, line, ...rest })),
    notes,
    patch: final ? patchOf(original, final) : "",
    text: final?.text ?? text,
  };
}
