import { findAtAny, type ToolSearch, toolSearch } from "../analysis/calls.js";
import { decidedBy, givesVerdict, isAsk } from "../analysis/guards.js";
import { isMetBy, type SolverAnswer, type SolverOptions, withSolver } from "../analysis/index.js";
import { Subject } from "../analysis/subject.js";
import { type Diagnostic, warningAt } from "../compiler/diagnostics/diagnostic.js";
import { and, not, or } from "../ir/construct.js";
import type { Expression } from "../ir/expression.js";
import { groupBy } from "../ir/maps.js";
import type { Guard } from "../ir/policy.js";
import { quote } from "../ir/print.js";
import type { CompiledManifest } from "./manifest.js";

type Warning = readonly [message: string, hint: string];

function isValidCall({ guards }: ToolSearch): Expression {
  return not(decidedBy(guards, ({ gate }) => gate === "resolution" || gate === "schema"));
}

/** Names what decides the request, where only one tool can have been called. */
function forExample([site, other]: readonly ToolSearch[], answer: SolverAnswer): string {
  if (!site || other || answer.status !== "found") return "";
  const { rule, reason } = (site.guards.find(({ when }) => isMetBy(when, answer.request)) as Guard).decision;
  return `, for example by ${rule === null ? reason : `the rule ${quote(rule)}`}`;
}

async function checkRule(
  subject: Subject,
  id: string,
  sites: readonly (ToolSearch & { guard: Guard })[],
): Promise<Warning | undefined> {
  const rule = `the rule ${quote(id)}`;
  const matters = await findAtAny(sites, ({ tool, guards, guard }) => {
    // An ask that another hides still matters if it brings in a role of its own, or if the other may be remembered.
    const earlier = guards.slice(0, guards.indexOf(guard)).filter((other) => !subject.remembers(other));
    const noneFires = (some: readonly Guard[]): Expression =>
      not(or(...some.map((other) => subject.fires(tool, other))));
    const asksAgain = isAsk(guard) ? [noneFires(earlier)] : [];
    const addsRole = (guard.decision.approvers ?? []).map((role) =>
      noneFires(earlier.filter(({ decision }) => decision.approvers?.includes(role))),
    );
    const asksMore = and(or(...addsRole, ...asksAgain), subject.fires(tool, guard), givesVerdict(guards, "ask"));
    const decides = decidedBy(guards, (other) => other === guard);
    return or(decides, asksMore);
  });
  if (matters.status === "found") return undefined;
  if (matters.status === "undecided") return [`it is undecided whether ${rule} can fire`, matters.why];
  const fires = await findAtAny(sites, (site) => and(isValidCall(site), subject.fires(site.tool, site.guard)));
  if (fires.status === "none") return [`${rule} can never fire`, "no valid call meets its condition"];
  return [`${rule} is always hidden`, `every call that it fits is decided before it${forExample(sites, fires)}`];
}

async function checkAction(subject: Subject, name: string, sites: readonly ToolSearch[]): Promise<Warning | undefined> {
  const action = `the action ${quote(name)}`;
  const passes = await findAtAny(sites, ({ tool, guards }) =>
    and(subject.routesTo(tool, name), givesVerdict(guards, "ask", "allow")),
  );
  if (passes.status === "found") return undefined;
  if (passes.status === "undecided") return [`it is undecided whether ${action} can be allowed`, passes.why];
  const valid = await findAtAny(sites, (site) => and(subject.routesTo(site.tool, name), isValidCall(site)));
  const hint =
    valid.status === "none"
      ? "no call reaches it with valid arguments"
      : `every call is stopped, even with approval${forExample(sites, valid)}`;
  return [`${action} can never be allowed`, hint];
}

/** Warns of rules that can never fire or are always hidden, and of actions that can never be allowed. */
export function deepWarnings(
  { merged, policy, rules }: CompiledManifest,
  options: SolverOptions,
): Promise<Diagnostic[]> {
  return withSolver(options, async (solver) => {
    const subject = new Subject(policy, solver.interner);
    const sites = new Map(policy.tools.map((tool) => [tool, toolSearch(solver, subject, tool)]));
    const guarded = [...sites.values()].flatMap((site) => site.guards.map((guard) => ({ ...site, guard })));
    const byRule = groupBy(guarded, ({ guard: { decision } }) => decision.reason === "RULE_MATCHED" && decision.rule);
    const warnings: Diagnostic[] = [];
    for (const { id, path } of rules) {
      const warning = await checkRule(subject, id, byRule.get(id) ?? []);
      if (warning) warnings.push(warningAt(merged.locate([...path, "id"]), ...warning));
    }
    for (const { name } of policy.actions) {
      const own = subject.toolsOf(name).map((tool) => sites.get(tool) as ToolSearch);
      const warning = await checkAction(subject, name, own);
      if (warning) warnings.push(warningAt(merged.locate(["actions", name], "key"), ...warning));
    }
    return warnings;
  });
}
