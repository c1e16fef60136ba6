import Big from "big.js";
import { VERDICTS, type Verdict } from "../../ir/decision.js";
import type { Request } from "../../ir/request.js";
import type { Scenario, ScenarioResult } from "../scenarios/index.js";
import { isContained, keepsContainment } from "./containment.js";
import { editGateway, editLists } from "./dialect-edits.js";
import type { ManifestEdit, Miss, Proposer } from "./edit.js";
import { changeApproval, grantCapability, moveBudget } from "./gate-edits.js";
import { leastMove } from "./least-move.js";
import { firstFailure, play } from "./play.js";
import { addRule, loosenRule, tightenRules } from "./rule-edits.js";
import { addAction, loosenSchema, tightenSchema } from "./schema-edits.js";
import { Version } from "./version.js";

/** For one scenario. */
const MAX_TRIALS = 400;
const MAX_EDITS = 12;

const VERDICT_OF: Readonly<Record<string, Verdict>> = { approval: "ask", absent: "deny", policy: "deny" };

export function missOf(version: Version, { steps, error }: ScenarioResult): Miss | undefined {
  const { step, decision, request } = steps.at(-1) ?? {};
  if (error !== undefined || !step || !decision || !request) return undefined;
  const { verdict: written, reason, rule } = step.expected ?? { verdict: "allow" };
  const implied = reason === "APPROVAL_REQUIRED" ? "ask" : reason === "ALL_CHECKS_PASSED" ? "allow" : "deny";
  const byRule = version.document.rules?.find(({ id }) => id === rule)?.verdict;
  const verdict = written ? (VERDICT_OF[written] ?? (written as Verdict)) : (byRule ?? implied);
  const spent = steps.reduce((sum, each) => sum.plus(each.step.spent?.cost ?? each.decision.cost ?? 0), new Big(0));
  return {
    version,
    request,
    args: request.args ?? {},
    decision,
    action: version.policy.actions.find(({ name }) => name === decision.action),
    wanted: { verdict, reason, rule },
    earlier: steps
      .slice(0, -1)
      .flatMap((each) => (each.decision.verdict === "allow" || each.step.approved ? (each.request as Request) : [])),
    dollars: [decision.cost ?? "0", spent.toFixed()],
  };
}

export function needsLoosening({ decision, wanted }: Miss): boolean {
  return VERDICTS.indexOf(decision.verdict) < VERDICTS.indexOf(wanted.verdict);
}

function proposersFor(miss: Miss): Proposer[] {
  const { dialect } = miss.version;
  if (dialect.startsWith("v1"))
    return dialect === "v1-gateway" ? [editGateway] : dialect === "v1-lists" ? [editLists] : [];
  const loosening = isContained(miss)
    ? []
    : [addAction, loosenSchema, grantCapability, loosenRule, moveBudget, changeApproval];
  const tightening = [
    tightenRules,
    ...(miss.wanted.verdict === "deny" ? [tightenSchema] : []),
    moveBudget,
    changeApproval,
    addRule,
  ];
  if (needsLoosening(miss)) return loosening;
  // The verdict may be right and its reason wrong.
  return miss.decision.verdict === miss.wanted.verdict ? [...tightening, ...loosening] : tightening;
}

export interface TriedVersion {
  readonly version: Version;
  readonly summaries: readonly string[];
  readonly result: ScenarioResult;
}

/** Tells apart the ways in which a scenario fails. */
function obstacleOf({ scenario: { name, line }, steps }: ScenarioResult): string {
  const { verdict, reason, rule, message } = steps.at(-1)?.decision ?? {};
  return JSON.stringify([name, line, steps.length, verdict, reason, rule, message]);
}

/** Undefined for an edit that spoils the manifest or loosens containment. */
async function tryEdit(from: TriedVersion, { summary, text }: ManifestEdit): Promise<TriedVersion | undefined> {
  const version = Version.of(text, from.version.file);
  if (!version || !keepsContainment(from.version.policy, version.policy)) return undefined;
  return { version, summaries: [...from.summaries, summary], result: await play(version, from.result.scenario) };
}

/** A limit is guessed from the call's numbers, and may overshoot by far: a timestamp, where the rule is on an age. */
async function tightened(from: TriedVersion, { move }: ManifestEdit, tried: TriedVersion): Promise<TriedVersion> {
  if (!move) return tried;
  const nearer = await leastMove(move.from, move.to, async (limit) => {
    const next = await tryEdit(from, move.editTo(limit));
    return next && (next.result.passed || obstacleOf(next.result) === obstacleOf(tried.result)) ? next : undefined;
  });
  return nearer ?? tried;
}

export interface EditSearch {
  readonly found?: TriedVersion;
  /** Without it: the furthest that edits got, and a scenario that the first working edit would break. */
  readonly furthest: TriedVersion;
  readonly conflict?: Scenario;
}

/** Breadth first, so the fewest edits win, and of those the ones that their proposers rank first. */
export async function search(start: TriedVersion, passing: readonly Scenario[]): Promise<EditSearch> {
  const target = start.result.scenario;
  // Calls of an unknown tool were all stopped. Once it exists, those that should be need edits of their own.
  const mayRepair = start.result.steps.at(-1)?.decision.reason === "UNKNOWN_TOOL";
  const queue = [start];
  const met = new Set([obstacleOf(start.result)]);
  let [furthest, trials] = [start, 0];
  let conflict: Scenario | undefined;
  for (const attempt of queue) {
    const miss = attempt.summaries.length < MAX_EDITS ? missOf(attempt.version, attempt.result) : undefined;
    for (const edit of miss ? editsFor(miss) : []) {
      if (++trials > MAX_TRIALS) return { furthest, conflict };
      const tried = await tryEdit(attempt, edit);
      if (!tried) continue;
      const { passed, steps } = tried.result;
      if (!passed && (steps.length < attempt.result.steps.length || met.has(obstacleOf(tried.result)))) continue;
      const { version, summaries, result: own } = await tightened(attempt, edit, tried);
      const isRepair = own.scenario !== target;
      if (isRepair && !(own.passed && (await play(version, target)).passed)) continue;
      const broken = await firstFailure(version, passing);
      const next = { version, summaries, result: broken ?? own };
      if (next.result.passed) return { found: next, furthest: next };
      conflict ??= broken?.scenario;
      if (broken && (!mayRepair || !own.passed || met.has(obstacleOf(broken)))) continue;
      if (!broken) furthest = next;
      met.add(obstacleOf(next.result));
      queue.push(next);
    }
  }
  return { furthest, conflict };
}

function* editsFor(miss: Miss): Generator<ManifestEdit> {
  for (const propose of proposersFor(miss)) yield* propose(miss);
}
