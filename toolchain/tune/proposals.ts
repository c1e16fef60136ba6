import { migrateManifest } from "../../compiler/migrate/index.js";
import { describeExpected, type Scenario, type ScenarioResult } from "../scenarios/index.js";
import { decisionText } from "../wording.js";
import type { BudgetSetting } from "./budgets.js";
import { isContained } from "./containment.js";
import { firstFailure, play, STOPPED } from "./play.js";
import { type EditSearch, missOf, needsLoosening, search } from "./search.js";
import { Version } from "./version.js";

/** One step from a valid manifest to the next. */
export interface EditProposal {
  readonly edits: readonly string[];
  /** The names of the scenarios that pass from here on. */
  readonly fixes: readonly string[];
  readonly before: Version;
  readonly after: Version;
}

export interface Unfixed extends Pick<Scenario, "name" | "file" | "line"> {
  /** It could pass only with less containment. */
  readonly contained: boolean;
  readonly why: string;
}

export interface Proposals {
  /** Each builds on those before it. */
  readonly proposals: EditProposal[];
  readonly unfixed: Unfixed[];
  readonly notes: string[];
}

const CONTAINED =
  "Containment stops this call, and tune never loosens containment or trusts an output to pass a test. " +
  "If the call is safe, have the user or a tool that you trust name its arguments.";

function describeFailure({ steps, error }: ScenarioResult): string {
  const last = steps.at(-1);
  if (error !== undefined || !last) return error ?? "";
  const expected = last.step.expected === STOPPED ? "this step to be stopped" : describeExpected(last.step);
  return `${last.step.number > 1 ? `Step ${last.step.number}: e` : "E"}xpected ${expected}, got ${decisionText(last.decision)}.`;
}

function unfixedOf(result: ScenarioResult, { furthest, conflict }: EditSearch): Unfixed {
  const miss = missOf(furthest.version, furthest.result);
  const contained = miss !== undefined && needsLoosening(miss) && isContained(miss);
  const obstacle = conflict
    ? `The edits that fix it would break "${conflict.name}".`
    : "No small edit of this file fixes it.";
  const why = `${describeFailure(contained ? furthest.result : result)} ${contained ? CONTAINED : obstacle}`;
  const { name, file, line } = result.scenario;
  return { name, file, line, contained, why };
}

function migrated(version: Version): Version | null {
  const { text, file, dialect } = version;
  return dialect.startsWith("v1") ? Version.of(migrateManifest(text, file, file), file) : null;
}

function withSettings(before: Version, settings: readonly BudgetSetting[]): EditProposal | undefined {
  let after = before;
  const edits: string[] = [];
  const isSet = ({ source }: Version, { path, dollars }: BudgetSetting): boolean => source.at(path) === dollars;
  // All at once, as each try compiles the whole manifest. Those that do not go together are tried in halves.
  function apply(batch: readonly BudgetSetting[]): void {
    if (batch.length === 0) return;
    const next = Version.of(after.source.setAll(batch.map(({ path, dollars }) => [path, dollars])), after.file);
    if (next && batch.every((setting) => isSet(next, setting))) {
      for (const { path, dollars, basis } of batch) edits.push(`Set ${path.join(".")} to ${dollars}: ${basis}`);
      after = next;
    } else if (batch.length > 1) {
      apply(batch.slice(0, batch.length >> 1));
      apply(batch.slice(batch.length >> 1));
    }
  }
  const needed = settings.filter((setting) => !isSet(before, setting));
  apply(needed.filter(({ path }) => path[0] !== "actions"));
  apply(needed.filter(({ path }) => path[0] === "actions" && before.source.at(path.slice(0, 2))));
  return edits.length > 0 ? { edits, fixes: [], before, after } : undefined;
}

/** Edits that make failing scenarios pass and keep the others passing, and then the settings, if they break none. */
export async function propose(
  original: Version,
  scenarios: readonly Scenario[],
  settings: readonly BudgetSetting[],
): Promise<Proposals> {
  const proposals: EditProposal[] = [];
  const unfixed = new Map<Scenario, Unfixed>();
  const failing = new Set(scenarios);
  const passing: Scenario[] = [];
  let version = original;
  async function takePassing(): Promise<string[]> {
    const known = passing.length;
    for (const scenario of failing) if ((await play(version, scenario)).passed) passing.push(scenario);
    const passed = passing.slice(known);
    for (const scenario of passed) failing.delete(scenario);
    return passed.map(({ name }) => name);
  }
  async function accept(edits: readonly string[], after: Version, before: Version = version): Promise<void> {
    if (before !== version) await accept(["Migrate to v2, since the older dialect cannot say what follows"], before);
    version = after;
    proposals.push({ edits, fixes: await takePassing(), before, after });
  }

  await takePassing();
  for (const scenario of failing) {
    const result = await play(version, scenario);
    let base = version;
    let outcome = await search({ version, summaries: [], result }, passing);
    if (!outcome.found) base = migrated(version) ?? version;
    if (base !== version) outcome = await search({ version: base, summaries: [], result }, passing);
    if (outcome.found) await accept(outcome.found.summaries, outcome.found.version, base);
    else unfixed.set(scenario, unfixedOf(result, outcome));
  }

  const budgets = settings.length > 0 ? withSettings(migrated(version) ?? version, settings) : undefined;
  const broken = budgets && (await firstFailure(budgets.after, passing));
  if (budgets && !broken) await accept(budgets.edits, budgets.after, budgets.before);
  const notes = broken ? [`The budgets that the costs suggest would break "${broken.scenario.name}".`] : [];
  return { proposals, unfixed: [...failing].flatMap((scenario) => unfixed.get(scenario) ?? []), notes };
}
