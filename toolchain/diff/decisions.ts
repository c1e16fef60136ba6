import { callSearch } from "../../analysis/calls.js";
import { decidedBy, givesVerdict, isStricter } from "../../analysis/guards.js";
import { lapsesBetween } from "../../analysis/implies.js";
import { isMetBy } from "../../analysis/index.js";
import { guardsOf, isFromSession, type Served, withoutClock } from "../../analysis/sessions.js";
import { and, not } from "../../ir/construct.js";
import { type Decision, grantKey, VERDICTS } from "../../ir/decision.js";
import type { Expression } from "../../ir/expression.js";
import type { Guard } from "../../ir/policy.js";
import type { Request } from "../../ir/request.js";
import { lostApproval } from "./approvals.js";
import type { Comparison, Shown } from "./comparison.js";
import { DIRECTIONS, type Direction, hasMoved, inOrder } from "./findings.js";
import { episodesFor } from "./history.js";
import type { Region } from "./regions.js";

// The differences that a single request shows.

/** For one tool and direction. Each is of another guard. */
const MAX_FINDINGS = 20;

/** All that a verdict and its approvals depend on. */
function formOf(served: Served): string {
  const outcomeOf = (decision: Decision): unknown[] => [
    decision.verdict,
    decision.approvers && [decision.approvers, grantKey(decision)],
  ];
  return served.subject.fingerprint(guardsOf(served).map(({ when, decision }) => [when, outcomeOf(decision)]));
}

export async function compareDecisions(comparison: Comparison): Promise<void> {
  for (const direction of DIRECTIONS) await compareEntries(comparison, direction);
  for (const region of comparison.regions) {
    const [before, after] = comparison.served(region);
    if (formOf(before) !== formOf(after)) await compareTools(comparison, region);
  }
}

/** The guards that come before any tool's, such as an expiry date, bear on all tools. One example is enough. */
async function compareEntries(comparison: Comparison, direction: Direction): Promise<void> {
  const { solver, findings, subjects, regions } = comparison;
  const [strict, loose] = inOrder(direction, subjects);
  const differs = and(not(strict.passesEntry), loose.passesEntry);
  if (strict.passesEntry === loose.passesEntry || (await solver.find(differs)).status === "none") return;
  let why: string | undefined;
  for (const region of regions) {
    const served = comparison.served(region);
    const isDenied = givesVerdict(loose.guardsOf(inOrder(direction, region.tools)[1]), "deny");
    const goal = and(region.condition(), isFromSession(served), differs, not(isDenied));
    const answer = await solver.find(goal);
    if (answer.status === "found") return report(comparison, direction, region, withoutClock(answer.request, goal));
    if (answer.status === "undecided") why = answer.why;
  }
  if (why) findings.undecided.push({ tool: "*", direction, why });
}

/** In such a list, a guard that holds more often can only make a decision stricter. */
function isByStrictness(guards: readonly Guard[]): boolean {
  const ranks = guards.map(({ decision }) => VERDICTS.indexOf(decision.verdict));
  return ranks.every((rank, index) => rank >= (ranks[index - 1] ?? 0));
}

/**
 * A request on which `strict` is the stricter, or the proof that it never is. It asks only about the parts of guards
 * that were edited, as the whole may be too much for the solver.
 */
async function searchEdits(
  { solver }: Comparison,
  region: Region,
  given: Expression,
  strict: readonly Guard[],
  loose: readonly Guard[],
): Promise<Request | "none" | undefined> {
  const lapses = isByStrictness(strict) ? lapsesBetween(strict, loose) : undefined;
  if (!lapses) return undefined;
  const isValid = not(decidedBy(loose, ({ gate }) => gate === "schema"));
  let isOpen = false;
  for (const lapse of lapses) {
    const answer = await callSearch(solver, region, and(given, isValid), [])(lapse, "brief");
    if (answer.status === "found" && isMetBy(isStricter(strict, loose), answer.request)) return answer.request;
    isOpen ||= answer.status !== "none";
  }
  return isOpen ? undefined : "none";
}

async function compareTools(comparison: Comparison, region: Region): Promise<void> {
  const { solver, findings, subjects } = comparison;
  const served = comparison.served(region);
  const conditions = served.flatMap(guardsOf).map(({ when }) => when);
  const given = and(isFromSession(served), ...subjects.map((each) => each.passesEntry));
  const search = callSearch(solver, region, given, conditions);
  const find = async (direction: Direction, goal: Expression, isFirst: boolean): Promise<Request | undefined> => {
    const answer = await search(goal, isFirst ? undefined : "brief");
    if (answer.status === "undecided" && isFirst)
      findings.undecided.push({ tool: region.label, direction, why: answer.why });
    return answer.status === "found" ? answer.request : undefined;
  };

  for (const direction of DIRECTIONS) {
    const sides = inOrder(direction, served);
    const [strict, loose] = [guardsOf(sides[0]), guardsOf(sides[1])];
    const moved = isStricter(strict, loose);
    const atEdits = await searchEdits(comparison, region, given, strict, loose);
    if (atEdits === "none") continue;
    const shown = new Set<Guard | undefined>();
    const open = findings.undecided.length;
    while (shown.size < MAX_FINDINGS) {
      const isNew = not(decidedBy(strict, (guard) => shown.has(guard)));
      const request = (shown.size === 0 && atEdits) || (await find(direction, and(moved, isNew), shown.size === 0));
      if (!request) break;
      shown.add(strict.find(({ when }) => isMetBy(when, request)));
      await report(comparison, direction, region, withoutClock(request, and(given, moved, isNew)));
    }
    const { goal, reveal } = lostApproval(...sides);
    const request = await find(direction, goal, shown.size === 0 && findings.undecided.length === open);
    if (request) await report(comparison, direction, region, reveal(withoutClock(request, and(given, goal))));
  }
}

async function report(comparison: Comparison, direction: Direction, region: Region, request: Request): Promise<void> {
  const { findings } = comparison;
  const replayed = await comparison.decide(request);
  if (!hasMoved(direction, replayed.before, replayed.after)) {
    findings.undecided.push({ tool: request.tool, direction, why: "the engine did not confirm the solver's request" });
    return;
  }
  const { answers, granted } = request.sessionFacts ?? {};
  const played =
    answers && !granted && (await comparison.firstMove(direction, episodesFor(comparison, region, request)));
  const shown = played || replayed;
  const isRepeat = (other: Shown): boolean =>
    JSON.stringify([other.tool, other.before, other.after]) === JSON.stringify([shown.tool, shown.before, shown.after]);
  if (!findings[direction].some(isRepeat)) findings[direction].push({ why: describeMove(shown), ...shown });
}

function describeMove({ before, after, request }: Shown): string {
  if (request?.sessionFacts?.granted) return "an approval that another one hides is needed by one policy only";
  return before.verdict === after.verdict ? "other roles must approve" : `${before.verdict} becomes ${after.verdict}`;
}
