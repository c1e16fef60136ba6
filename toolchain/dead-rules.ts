import { callSearch, namesOf } from "../analysis/calls.js";
import { decidedBy, givesVerdict } from "../analysis/guards.js";
import { type Answer, isMetBy, type Solver, type SolverOptions, withSolver } from "../analysis/index.js";
import { isFromSession } from "../analysis/sessions.js";
import { Subject } from "../analysis/subject.js";
import { and, not, or } from "../ir/construct.js";
import type { Expression } from "../ir/expression.js";
import type { Guard, Policy, Source, Tool } from "../ir/policy.js";
import { quote } from "../ir/print.js";

export interface DeadPart {
  readonly kind: "never-fires" | "hidden" | "never-allowed" | "undecided";
  /** Of the rule or action. */
  readonly name: string;
  readonly message: string;
  readonly hint?: string;
  readonly source?: Source;
}

export function neverFires(name: string, source: Source | undefined): DeadPart {
  const message = `the rule ${quote(name)} can never fire`;
  return { kind: "never-fires", name, message, hint: "no valid call meets its condition", source };
}

interface Site {
  readonly tool: Tool;
  readonly guards: readonly Guard[];
  readonly search: (goal: Expression) => Promise<Answer>;
}

/** The first request that any of the places has. Else undecided, if any of them is. */
async function findAtAny<At extends Site>(places: readonly At[], goalAt: (place: At) => Expression): Promise<Answer> {
  let result: Answer = { status: "none" };
  for (const place of places) {
    const answer = await place.search(goalAt(place));
    if (answer.status === "found") return answer;
    if (answer.status === "undecided") result = answer;
  }
  return result;
}

function isValidCall({ guards }: Site): Expression {
  return not(decidedBy(guards, ({ gate }) => gate === "resolution" || gate === "schema"));
}

function culprit({ guards }: Site, answer: Answer): string | undefined {
  const decision = answer.status === "found" && guards.find(({ when }) => isMetBy(when, answer.request))?.decision;
  return decision ? (decision.rule === null ? decision.reason : `the rule ${quote(decision.rule)}`) : undefined;
}

async function checkRule(
  subject: Subject,
  name: string,
  places: readonly (Site & { guard: Guard })[],
): Promise<DeadPart[]> {
  const about = { name, source: places[0]?.guard.source };
  const rule = `the rule ${quote(name)}`;
  const matters = await findAtAny(places, ({ tool, guards, guard }) => {
    // An ask that another hides still matters if it brings in a role of its own.
    const earlier = guards.slice(0, guards.indexOf(guard));
    const addsRole = (guard.decision.approvers ?? []).map((role) =>
      not(
        or(...earlier.flatMap((other) => (other.decision.approvers?.includes(role) ? subject.fires(tool, other) : []))),
      ),
    );
    const asksMore = and(or(...addsRole), subject.fires(tool, guard), givesVerdict(guards, "ask"));
    return or(
      decidedBy(guards, (other) => other === guard),
      asksMore,
    );
  });
  if (matters.status === "found") return [];
  if (matters.status === "undecided")
    return [{ ...about, kind: "undecided", message: `it is undecided whether ${rule} can fire`, hint: matters.why }];
  const fires = await findAtAny(places, (place) => and(isValidCall(place), subject.fires(place.tool, place.guard)));
  if (fires.status === "none") return [neverFires(name, about.source)];
  const example = places.length === 1 && culprit(places[0] as Site, fires);
  const hint = `every call that it fits is decided before it${example ? `, for example by ${example}` : ""}`;
  return [{ ...about, kind: "hidden", message: `${rule} is always hidden`, hint }];
}

async function checkAction(subject: Subject, name: string, places: readonly Site[]): Promise<DeadPart[]> {
  const about = { name, source: subject.actions.get(name)?.source };
  const action = `the action ${quote(name)}`;
  const passes = await findAtAny(places, ({ tool, guards }) =>
    and(subject.routesTo(tool, name), givesVerdict(guards, "ask", "allow")),
  );
  if (passes.status === "found") return [];
  if (passes.status === "undecided")
    return [
      { ...about, kind: "undecided", message: `it is undecided whether ${action} can be allowed`, hint: passes.why },
    ];
  const valid = await findAtAny(places, (place) => and(subject.routesTo(place.tool, name), isValidCall(place)));
  const example = places.length === 1 && culprit(places[0] as Site, valid);
  const hint =
    valid.status === "none"
      ? "no call reaches it with valid arguments"
      : `every call is stopped, even with approval${example ? `, for example by ${example}` : ""}`;
  return [{ ...about, kind: "never-allowed", message: `${action} can never be allowed`, hint }];
}

function siteOf(solver: Solver, subject: Subject, tool: Tool): Site {
  const guards = subject.guardsOf(tool);
  const given = and(subject.passesEntry, isFromSession([{ subject, tool }]));
  return {
    tool,
    guards,
    search: callSearch(
      solver,
      namesOf(subject, tool),
      given,
      guards.map(({ when }) => when),
    ),
  };
}

/** Rules that can never fire or are always hidden, and actions that can never be allowed. */
export function findDeadParts(policy: Policy, options: SolverOptions = {}): Promise<DeadPart[]> {
  return withSolver(options, async (solver) => {
    const subject = new Subject(policy, solver.interner);
    const sites = new Map(policy.tools.map((tool) => [tool, siteOf(solver, subject, tool)]));
    const rules = new Map<string, (Site & { guard: Guard })[]>();
    for (const site of sites.values()) {
      for (const guard of site.guards) {
        const { reason, rule } = guard.decision;
        if (reason !== "RULE_MATCHED" || rule === null) continue;
        if (!rules.has(rule)) rules.set(rule, []);
        rules.get(rule)?.push({ ...site, guard });
      }
    }
    const parts: DeadPart[] = [];
    for (const [name, places] of rules) parts.push(...(await checkRule(subject, name, places)));
    for (const { name } of policy.actions)
      parts.push(
        ...(await checkAction(
          subject,
          name,
          subject.toolsOf(name).map((tool) => sites.get(tool) as Site),
        )),
      );
    return parts;
  });
}
