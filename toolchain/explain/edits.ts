import { nearest } from "../../compiler/diagnostics/suggest.js";
import type { Action, Declaration, FactQuery } from "../../ir/action.js";
import { candidateValues } from "../../ir/candidates.js";
import { exists, field, literal, REQUEST, variable } from "../../ir/construct.js";
import { type Dict, member } from "../../ir/data.js";
import { grantKey } from "../../ir/decision.js";
import type { Scope } from "../../ir/evaluate.js";
import type { Expression } from "../../ir/expression.js";
import type { Guard, Policy } from "../../ir/policy.js";
import { quote } from "../../ir/print.js";
import { describeHint } from "../../runtime/cost/hint.js";
import type { Gauge } from "../../search/distance.js";
import { exampleOf } from "../../search/everyday.js";
import { flippingValues, type Member } from "../../search/flip.js";
import { hintsOf } from "../../search/hints.js";
import { difference } from "../../search/nearby.js";
import { type RequestPath, readsOf, withMember } from "../../search/places.js";
import { showValue } from "../wording.js";
import type { Replayed, Trial } from "./replay.js";

/** What each kind of change weighs: least what the agent can do itself, most what gives up the session. */
const WEIGHTS = { call: 1, "earlier call": 1.5, user: 2, approval: 3, context: 4, caller: 4, session: 5 };

export interface RemedyChange {
  readonly kind: keyof typeof WEIGHTS;
  /** What is changed, such as `args.amount`. */
  readonly target: string;
  /** What it becomes. Null where it is left out. */
  readonly value: unknown;
  readonly description: string;
}

export interface TrialEdit extends RemedyChange {
  readonly weight: number;
  readonly apply: (trial: Trial) => Trial;
}

/** A trial that was stopped, and by what. */
export interface Obstacle extends Replayed {
  readonly policy: Policy;
  readonly original: Trial;
  readonly trial: Trial;
  readonly action: Action | undefined;
  readonly guard: Guard;
  readonly scope: Scope;
  readonly gauge: Gauge;
}

const MAX_NAMES = 50;

function edit(change: RemedyChange, apply: TrialEdit["apply"], size = 0): TrialEdit {
  return { ...change, weight: WEIGHTS[change.kind] + size, apply };
}

function memberEdits({ original }: Obstacle, { root, name }: Member, values: readonly unknown[]): TrialEdit[] {
  const target = `${root}.${name}`;
  return values.map((value) => {
    const description = value === undefined ? `leave out ${target}` : `set ${target} to ${showValue(value)}`;
    return edit(
      { kind: root === "args" ? "call" : "context", target, value: value ?? null, description },
      (next) => ({ ...next, [root]: withMember(next[root] ?? {}, name, value) }),
      // To leave it out weighs more than any other value.
      value === undefined ? 0.95 : 0.9 * difference(member(original[root], name), value),
    );
  });
}

/** The arguments and members of the context that are read by name, and all arguments where they are read as a whole. */
function membersRead({ policy, action, trial }: Obstacle, paths: readonly RequestPath[]): Member[] {
  const declared = { args: action?.params ?? policy.actions.flatMap(({ params }) => params), context: policy.context };
  return (["args", "context"] as const).flatMap((root) => {
    const whole = root === "args" ? Object.keys(trial.args ?? {}) : [];
    const names = new Set(paths.flatMap(([first, name]) => (first === root ? (name ?? whole) : [])));
    return [...names]
      .slice(0, MAX_NAMES)
      .map((name) => ({ root, name, declaration: declared[root].find((each) => each.name === name) }));
  });
}

function valueEdits(obstacle: Obstacle, queries: readonly FactQuery[]): TrialEdit[] {
  const { gauge, action, guard, request } = obstacle;
  // A figure of the session includes what this call adds to it.
  const summed = (action?.updates ?? []).flatMap(({ counter, value }) =>
    value && queries.some((query) => member(query, "counter") === counter) ? gauge.pathsOf(value) : [],
  );
  // Once the host's facts are there and valid, those that a rule compares a call with are not to be bent to fit it.
  const mayEditContext = guard.gate === "schema" || !gauge.pathsOf(guard.when).some(([root]) => root === "args");
  const flips = gauge.obstacles([guard.when, false], request).flatMap((demand) =>
    membersRead(obstacle, [...gauge.pathsOf(demand[0]), ...summed])
      .filter(({ root }) => root === "args" || mayEditContext)
      .flatMap((place) => memberEdits(obstacle, place, flippingValues(gauge, demand, { ...request }, place))),
  );
  const examples = membersRead(obstacle, guard.gate === "schema" ? gauge.pathsOf(guard.when) : []).flatMap((place) =>
    memberEdits(obstacle, place, place.declaration ? [exampleOf(place.declaration)] : []),
  );
  return [...flips, ...examples];
}

/** Where a value is not vouched for, the one change of an argument that helps is to do without that value. */
function editsWithout(obstacle: Obstacle, unvouched: string): TrialEdit[] {
  const holdsIt: Expression = { op: "contains", operands: [variable("text", "string"), literal(unvouched)] };
  return membersRead(obstacle, [["args"]]).flatMap((place) => {
    const texts: Expression = { op: "strings", operands: [field(field(REQUEST, "args"), place.name)] };
    const demand = [exists(texts, "text", holdsIt), false] as const;
    return memberEdits(obstacle, place, flippingValues(obstacle.gauge, demand, { ...obstacle.request }, place));
  });
}

/** The undeclared arguments, each with the param that it is likely a slip for. */
function respelt(args: Dict, params: readonly Declaration[]): { from: string; to: string }[] {
  const names = params.map(({ name }) => name);
  const lacking = names.filter((name) => member(args, name) == null);
  return Object.keys(args).flatMap((from) => {
    const to = names.includes(from) ? undefined : nearest(from, lacking);
    return to === undefined ? [] : { from, to };
  });
}

function callEdits({ policy, trial, action, decision, hint }: Obstacle): TrialEdit[] {
  const args = trial.args ?? {};
  const edits = respelt(args, action?.params ?? []).map(({ from, to }) =>
    edit(
      { kind: "call", target: `args.${from}`, value: args[from], description: `rename args.${from} to ${to}` },
      (next) => ({
        ...next,
        args: withMember(withMember(next.args ?? {}, from, undefined), to, args[from]),
      }),
    ),
  );
  const names = decision.reason === "UNKNOWN_TOOL" ? policy.tools.flatMap(({ name, glob }) => (glob ? [] : name)) : [];
  const tool = nearest(trial.tool, names);
  if (tool !== undefined) {
    const description = `call the tool ${quote(tool)}`;
    edits.push(edit({ kind: "call", target: "tool", value: tool, description }, (next) => ({ ...next, tool })));
  }
  if (hint && decision.verdict === "replan") {
    const { usage } = hint;
    const description = `make a cheaper call. ${describeHint(hint).replace(/\.$/, "")}`;
    edits.push(edit({ kind: "call", target: "usage", value: usage, description }, (next) => ({ ...next, usage })));
  }
  return edits;
}

function callerEdits({ policy, guard, scope }: Obstacle): TrialEdit[] {
  const { levels, actors } = policy.callers;
  const compared = hintsOf([guard.when], scope.definitions).at("actor").values.map(String);
  const named = [...new Set([...actors.map(({ name }) => name), ...compared])];
  const as = (target: "trust" | "actor", value: string, size: number): TrialEdit =>
    edit(
      { kind: "caller", target, value, description: `call with the ${target} ${quote(value)}` },
      (next) => ({ ...next, [target]: value }),
      size,
    );
  return [
    ...levels.map((level, rank) => as("trust", level, rank / levels.length / 2)),
    ...named.slice(0, MAX_NAMES).flatMap((name) => (levels.includes(name) ? [] : as("actor", name, 0.5))),
  ];
}

/** A call of each action that the query's counter counts, with the value asked about as its key. */
function earlierCalls({ policy, trial, scope }: Obstacle, query: FactQuery): TrialEdit[] {
  if (!("counter" in query)) return [];
  const candidates = query.kind === "seen" ? query.candidates : query.kind === "counter" ? query.key : query.keys;
  const keys = candidates ? candidateValues(candidates, scope).slice(0, MAX_NAMES) : [undefined];
  return policy.actions.flatMap(({ name, params, updates }) => {
    const update = updates.find(({ counter }) => counter === query.counter);
    const tool =
      update && policy.tools.find(({ glob, routes }) => !glob && routes.some(({ action }) => action === name));
    if (!update || !tool) return [];
    const keyed = update.keys && readsOf(update.keys.bindings[0]?.list ?? update.keys.value, scope.definitions)[0]?.[1];
    const isList = params.find((param) => param.name === keyed)?.type === "list";
    const alike = params
      .filter(({ required }) => required)
      .map((param) => [param.name, member(trial.args, param.name) ?? exampleOf(param)]);
    const given = Object.fromEntries(alike);
    return keys.map((key) => {
      const call = { tool: tool.name, args: keyed ? withMember(given, keyed, isList ? [key] : key) : given };
      const description = `first call ${quote(call.tool)} with ${showValue(call.args)}`;
      return edit({ kind: "earlier call", target: `before ${quote(call)}`, value: call, description }, (next) => ({
        ...next,
        before: [...(next.before ?? []), call],
      }));
    });
  });
}

function userEdits({ scope, unvouched }: Obstacle, queries: readonly FactQuery[]): TrialEdit[] {
  const asked = queries.flatMap((query) =>
    query.kind === "vouched" || query.kind === "copied" || query.kind === "said"
      ? candidateValues(query.candidates, scope).map(String)
      : [],
  );
  return [...asked.slice(0, MAX_NAMES), ...(unvouched === undefined ? [] : [unvouched])].map((value) =>
    edit(
      { kind: "user", target: `prompt ${quote(value)}`, value, description: `have the user name ${showValue(value)}` },
      (next) => ({ ...next, said: [...(next.said ?? []), value] }),
    ),
  );
}

function approvalEdit({ decision, action }: Obstacle): TrialEdit {
  const [key, { approvers = [], rule, reason }] = [grantKey(decision), decision];
  const who = approvers.length > 0 ? approvers.join(" and ") : "a person";
  const remembered = reason === "RULE_MATCHED" && action?.remembered?.find((each) => each.rule === rule);
  const lasting = remembered ? `, which is remembered for the same ${remembered.written.text}` : "";
  const description = `have ${who} approve it (${rule ?? reason})${lasting}`;
  return edit({ kind: "approval", target: key, value: approvers, description }, (next) => ({
    ...next,
    granted: [...(next.granted ?? []), key],
  }));
}

function sessionEdit(target: string, session: string, changed: Partial<Trial>, size = 0): TrialEdit {
  const change = { kind: "session", target, value: null, description: `make the call in ${session}` } as const;
  return edit(change, (next) => ({ ...next, ...changed }), size);
}

/** The changes that might get past the guard, drawn from what it reads. */
export function editsFor(obstacle: Obstacle): TrialEdit[] {
  const { gauge, action, guard, decision, request, unvouched } = obstacle;
  const paths = gauge.pathsOf(guard.when);
  const reads = (field: string): boolean => paths.some(([root]) => root === field);
  const queries = action?.facts.filter(({ id }) => paths.some((path) => path[1] === "answers" && path[2] === id)) ?? [];
  const edits = [
    ...callEdits(obstacle),
    ...(unvouched === undefined ? valueEdits(obstacle, queries) : editsWithout(obstacle, unvouched)),
    ...queries.flatMap((query) => earlierCalls(obstacle, query)),
    ...userEdits(obstacle, queries),
  ];
  if (decision.verdict === "ask") edits.push(approvalEdit(obstacle));
  if (reads("trust") || reads("actor")) edits.push(...callerEdits(obstacle));
  if (reads("taint"))
    edits.push(sessionEdit("taint", "a clean session, which has read nothing untrusted", { taint: [] }));
  if (reads("data")) edits.push(sessionEdit("data", "a session that holds no classified data", { data: [] }));
  if (queries.length > 0 && request.sessionFacts?.answers && decision.reason !== "UNVOUCHED_ARGUMENT")
    edits.push(sessionEdit("session", "a new session", { fresh: true, taint: [], data: [] }, 0.5));
  return edits;
}
