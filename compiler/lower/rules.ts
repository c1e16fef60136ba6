import type { Declaration } from "../../ir/action.js";
import { NO_CLOCK_MESSAGE } from "../../ir/clock.js";
import { and, less, literal, not, or, TRUE } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { groupBy } from "../../ir/maps.js";
import type { Invariant } from "../../ir/policy.js";
import { quote } from "../../ir/print.js";
import { requestPath } from "../../ir/traverse.js";
import { withoutUndefined } from "../check/declarations.js";
import { MOMENT_HINT, parseMoment } from "../check/time.js";
import type { World } from "../check/world.js";
import type { Path } from "../document/manifest.js";
import type { RuleDocument } from "../document/rules.js";
import { isSelfProtection, SELF_PROTECTION } from "../read/includes.js";
import type { GuardOutcome } from "./builder.js";
import { type Clause, writtenAs } from "./clauses.js";
import type { Compilation } from "./compilation.js";
import { compileCondition, type LoweredCondition } from "./condition.js";
import { Needs } from "./facts.js";
import type { LoweringTarget } from "./lowering.js";
import { anyMissing, denyMissing, missingIf } from "./missing.js";
import { lowerRemember } from "./remember.js";
import { ARGS, HAS_NOW, NOW } from "./request.js";
import { areValid, isValidContext } from "./schema.js";
import { assumptionsOf } from "./ungated.js";

const DEFAULT_MESSAGES = {
  deny: "denies this call",
  ask: "needs a person to approve this call",
  simulate: "answers this call without running it",
};
export const NO_CLOCK = {
  reason: "ENGINE_ERROR",
  message: NO_CLOCK_MESSAGE,
  written: { text: "the request does not give the time", needsClock: true },
} as const;

type Expiry = Pick<GuardOutcome, "reason" | "written"> & { readonly when: Expression };

/** It holds once the date written at `path` has come. */
export function expiry(moment: string, path: Path, { report }: World): Expiry {
  const seconds = parseMoment(moment);
  if (seconds === undefined) report.error(path, `${quote(moment)} is not a date`, { hint: MOMENT_HINT });
  const written = { text: `now >= timestamp(${quote(moment)})` };
  return { when: not(less(NOW, literal(seconds ?? 0))), reason: "POLICY_EXPIRED", written };
}

export function checkIds(
  entries: readonly { readonly id: string }[],
  section: Path,
  what: string,
  { report, manifest }: World,
): void {
  for (const [id, [[first], ...others]] of groupBy(entries.entries(), ([, entry]) => entry.id)) {
    report.checkName(id, [...section, first, "id"]);
    for (const [index] of others) {
      const { file, line } = manifest.sourceOf([...section, first]);
      const hint = `it was first used at ${file}:${line}`;
      report.error([...section, index, "id"], `duplicate ${what} id ${quote(id)}`, { hint });
    }
  }
}

export function lowerRules(compilation: Compilation): void {
  const { rules = [] } = compilation.world.document;
  checkIds(rules, ["rules"], "rule", compilation.world);
  // Where both stop a call, the manifest's own rule says more.
  const isLast = (index: number): number =>
    Number(compilation.world.manifest.sourceOf(["rules", index]).file === SELF_PROTECTION.label);
  const ordered = [...rules.entries()].sort(([left], [right]) => isLast(left) - isLast(right));
  for (const [index, rule] of ordered) lowerRule(rule, ["rules", index], compilation);
}

function lowerRule(rule: RuleDocument, path: Path, compilation: Compilation): void {
  const { world, definitions } = compilation;
  const { id, verdict, expires } = rule;
  if (rule.approvers && verdict !== "ask")
    world.report.error([...path, "approvers"], "only a rule that asks has approvers", { part: "key" });
  if (rule.remember && verdict !== "ask")
    world.report.error([...path, "remember"], "only a rule that asks can remember the answer", { part: "key" });
  const peers = world.select(rule.actions, [...path, "actions"]);
  if (peers.length === 0) checkIdleRule(rule, path, compilation);
  const named = { rule: id, source: world.manifest.sourceOf(path) };
  const approvers = rule.approvers && [...new Set(rule.approvers.map((role) => role.toWellFormed()))];
  const message = rule.message?.trim() || `The rule ${quote(id)} ${DEFAULT_MESSAGES[verdict]}.`;
  const expired = expires === undefined ? undefined : expiry(expires, [...path, "expires"], world);

  // The self-protection pack reads only the context, so its long conditions are the same for every action.
  const isSameForAll = named.source.file === SELF_PROTECTION.label && isSelfProtection(world.manifest.locate(path));
  let first: { readonly needs: Needs; readonly condition: ReturnType<typeof conditionOf> } | undefined;

  for (const action of peers) {
    const builder = compilation.builderOf(action);
    const { needs } = builder;
    needs.readsClock = expired !== undefined;
    const target = { compilation, action, peers, needs };
    if (first) needs.readContext(first.needs.context.get(SELF_PROTECTION.context) as Declaration);
    const condition = first?.condition ?? conditionOf(rule, path, target);
    if (isSameForAll) first ??= { needs, condition };
    const { clause, missing, present } = condition;
    const remembered = lowerRemember(rule, path, target, present);
    if (remembered) builder.remembered.push(remembered);
    const fires = clause?.expression ?? TRUE;
    const written = clause ? writtenAs(clause, world.manifest) : { text: "always" };
    if (needs.readsClock) builder.add("rules", not(HAS_NOW), { ...NO_CLOCK, ...named });
    if (expired) {
      const message = `The rule ${quote(id)} has expired, so its actions are denied until it is renewed.`;
      builder.add("rules", expired.when, { ...expired, message, ...named });
    }
    denyMissing(builder, missing, `The rule ${quote(id)}`, named);
    const when = peers.length > 1 ? definitions.share(`rule_${id}`, fires) : fires;
    if (rule.stops_session) {
      const isJudged = and(readsValidParams(fires, target), not(anyMissing({ missing })));
      builder.stops.push({ rule: id, when: and(isJudged, when) });
    }
    // Where a value is missing, the condition may have held.
    if (rule.conceal)
      builder.concealed[rule.conceal === true ? "call" : "output"].push(or(anyMissing({ missing }), when));
    builder.add("rules", when, { verdict, reason: "RULE_MATCHED", message, approvers, written, ...named });
  }
}

/** Where the schema gate has stopped a call, a condition still means something if what it reads is in order. */
function readsValidParams(condition: Expression, { action, needs, compilation }: LoweringTarget): Expression {
  const { definitions } = compilation;
  const read = new Set(definitions.nodesIn([condition]).map((node) => String(requestPath(node))));
  const params = [...(action?.params ?? []), ...needs.borrowed.values()].filter(({ name }) => read.has(`args,${name}`));
  const context = [...needs.context.values()].filter(({ name }) => read.has(`context,${name}`));
  return and(areValid(ARGS, params, definitions), isValidContext(context, definitions));
}

type RuleCondition = Pick<LoweredCondition, "clause" | "missing" | "present">;

function conditionOf({ when, unless }: RuleDocument, path: Path, subject: LoweringTarget): RuleCondition {
  const applies = when === undefined ? undefined : compileCondition(when, [...path, "when"], subject);
  if (unless === undefined) return applies ?? { clause: undefined, missing: [], present: [] };
  const exempts = compileCondition(unless, [...path, "unless"], subject, { present: applies?.present });
  const present = [...(applies?.present ?? []), ...(exempts.term.presentIfFalse ?? [])];
  const missing = [...(applies?.missing ?? []), ...missingIf(applies?.expression ?? TRUE, exempts.missing)];
  return { clause: exempts.clause && withException(applies, exempts.clause), missing, present };
}

function withException(applies: LoweredCondition | undefined, clause: Clause): Clause {
  const text = `unless ${clause.text}`;
  const isNotExempt: Clause = { ...clause, kind: "not", text, expression: not(clause.expression), parts: [clause] };
  if (!applies?.clause) return isNotExempt;
  return {
    ...applies.clause,
    kind: "and",
    text: `${applies.clause.text}\n${text}`,
    expression: and(applies.expression, isNotExempt.expression),
    parts: [applies.clause, isNotExempt],
  };
}

/** With no action to check it on, a rule's conditions are at least parsed. */
function checkIdleRule(rule: RuleDocument, path: Path, compilation: Compilation): void {
  for (const key of ["when", "unless"] as const)
    if (rule[key] !== undefined) compilation.parse(String(rule[key]), [...path, key]);
  const namesOnlyClasses = [rule.actions ?? []]
    .flat()
    .every((name) => /^@(?:read_only|(?:ir)?reversible_internal|external_boundary)$/.test(name));
  if (namesOnlyClasses)
    compilation.world.report.unused([...path, "actions"], "this rule does nothing: it applies to no action");
}

export function lowerInvariants(compilation: Compilation): Invariant[] {
  const { world } = compilation;
  const { invariants = [] } = world.document;
  checkIds(invariants, ["invariants"], "invariant", world);
  return invariants.map(({ id, description, actions, never, even_if_approved: evenIfApproved = false }, index) => {
    const path = ["invariants", index];
    const peers = world.select(actions, [...path, "actions"]);
    const cases = peers.map((action) => {
      const needs = new Needs();
      const claim = compileCondition(never, [...path, "never"], { compilation, action, peers, needs });
      // As facts of the action, the figures that it reads are tied to those that the rules read.
      for (const [factId, fact] of needs.facts) compilation.builderOf(action).needs.facts.set(factId, fact);
      return {
        action: action.name,
        // A call of which the claim cannot be judged breaks it.
        when: and(assumptionsOf(needs, compilation), or(anyMissing(claim), claim.expression)),
        written: claim.clause && writtenAs(claim.clause, world.manifest),
      };
    });
    return withoutUndefined({ id, description, evenIfApproved, cases, source: world.manifest.sourceOf(path) });
  });
}
