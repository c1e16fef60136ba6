import { givesVerdict, isAsk } from "../../analysis/guards.js";
import { isMetBy } from "../../analysis/index.js";
import type { Served } from "../../analysis/sessions.js";
import { withClock } from "../../ir/clock.js";
import { and, not, or } from "../../ir/construct.js";
import { grantKey } from "../../ir/decision.js";
import type { Expression } from "../../ir/expression.js";
import type { Request } from "../../ir/request.js";
import { USER_ROLE } from "../../runtime/approvals/roles.js";
import { both } from "./findings.js";

// Where both policies ask, one may still ask for less. Only the first ask shows in a decision, so all are compared.

interface AskingGuard {
  readonly key: string;
  readonly roles: readonly string[];
  readonly fires: Expression;
  readonly form: string;
  readonly isRule: boolean;
  readonly remembers: boolean;
}

function asksOf({ subject, tool }: Served): AskingGuard[] {
  return subject
    .guardsOf(tool)
    .filter(isAsk)
    .map((guard) => {
      const [key, fires] = [grantKey(guard.decision), subject.fires(tool, guard)];
      const form = subject.fingerprint([key, fires]);
      const [isRule, remembers] = [guard.gate === "rules", subject.remembers(guard)];
      return { key, roles: guard.decision.approvers ?? [], fires, form, isRule, remembers };
    });
}

export interface LostApproval {
  readonly goal: Expression;
  /** The request with the asks granted that hide the one that is lost. */
  reveal(request: Request): Request;
}

export function lostApproval(strict: Served, loose: Served): LostApproval {
  const [more, fewer] = [asksOf(strict), asksOf(loose)];
  const anyOf = (asks: readonly AskingGuard[]): Expression => or(...asks.map(({ fires }) => fires));
  const [strictForms, looseForms] = both([more, fewer], (asks) => new Set(asks.map(({ form }) => form)));
  const isNew = ({ form }: AskingGuard): boolean => !strictForms.has(form);
  // An ask that was renamed, split or merged has another in its place.
  const isNotReplaced = not(anyOf(fewer.filter(isNew)));
  // Where another rule asks too, a rule adds nothing but its roles. One that remembers may not ask a second time.
  const askingRules = fewer.filter(({ isRule, remembers }) => isRule && !remembers);
  // An ask that names no role may need an operator, so one for the user alone does not stand in for it.
  const noRuleAsks = (roles: readonly string[]): Expression =>
    not(anyOf(askingRules.filter((ask) => roles.length > 0 || ask.roles.join() !== USER_ROLE)));
  const allRoles = [...new Set(more.flatMap(({ roles }) => roles))];
  const sureToAsk = fewer.filter((ask) => !ask.remembers || isNew(ask));
  const isNotAsked = new Map(
    allRoles.map((role) => [role, not(anyOf(sureToAsk.filter((ask) => ask.roles.includes(role))))]),
  );
  const losses = more.map(({ key, roles, fires, form, isRule }) => {
    const keptRoles = fewer.find((ask) => ask.form === form)?.roles ?? [];
    const lostRoles = roles.flatMap((role) => (keptRoles.includes(role) ? [] : (isNotAsked.get(role) as Expression)));
    const isGone = looseForms.has(form)
      ? []
      : [and(isNotReplaced, isRule ? noRuleAsks(roles) : not(anyOf(fewer.filter((ask) => ask.key === key))))];
    return and(fires, or(...lostRoles, ...isGone));
  });
  const bothAsk = [strict, loose].map(({ subject, tool }) => givesVerdict(subject.guardsOf(tool), "ask"));
  return {
    goal: and(...bothAsk, or(...losses)),
    reveal(request) {
      const holds = (condition: Expression): boolean => isMetBy(condition, withClock(request));
      const lost = losses.findIndex(holds);
      const hiding = more.slice(0, lost).filter(({ fires }) => holds(fires));
      // With every other ask granted, the looser policy lets the call through.
      const rest = fewer.filter(({ fires, remembers }) => (remembers || !more[lost]?.roles.length) && holds(fires));
      const granted = [...new Set([...hiding, ...rest].map(({ key }) => key))].filter((key) => key !== more[lost]?.key);
      return granted.length > 0 ? { ...request, sessionFacts: { ...request.sessionFacts, granted } } : request;
    },
  };
}
