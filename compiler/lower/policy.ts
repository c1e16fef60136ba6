import { hash } from "node:crypto";
import type { Action } from "../../ir/action.js";
import { TRUE } from "../../ir/construct.js";
import { isDict } from "../../ir/data.js";
import { refusal } from "../../ir/decision.js";
import type { Expression } from "../../ir/expression.js";
import { IR_FORMAT, IR_VERSION, type Policy } from "../../ir/policy.js";
import { quote } from "../../ir/print.js";
import { withoutUndefined } from "../check/declarations.js";
import type { World } from "../check/world.js";
import { warnOfIdleTransitions } from "../check/zones.js";
import type { ActionBuilder } from "./builder.js";
import { lowerCaps } from "./caps.js";
import { type Compilation, startCompilation } from "./compilation.js";
import { lowerContainment, warnOfIdleSources } from "./containment.js";
import type { CounterPlan } from "./counters.js";
import { lowerDeclaredCounters } from "./declared-counters.js";
import { costOf, lowerCostLimits, lowerEconomics, type PlacedEconomics } from "./economics.js";
import { actionObservability, policyObservability } from "./observability.js";
import { lowerProfiles } from "./profiles.js";
import { declareRecords, lowerRecord, recordsInUse } from "./records.js";
import { lowerInvariants, lowerRules } from "./rules.js";
import { lowerSchema } from "./schema.js";
import { warnOfSilencedRules } from "./silenced-rules.js";
import { warnOfStateVouching } from "./state-vouching.js";
import { lowerEntry, lowerTools } from "./tools.js";
import { checkKinds, linkCondition, lowerOutput, withKindConditions } from "./vouching.js";
import { lowerCapabilities, lowerZonesAndApproval } from "./world-model.js";

/** The result means nothing if an error was reported. */
export function lowerWorld(world: World): Policy {
  const compilation = startCompilation(world);
  const builders = [...world.actions.values()].map(compilation.builderOf);
  for (const action of world.actions.values()) {
    action.params = action.params.map((param) => withKindConditions(param, compilation));
  }

  // These span actions, and tell each what it must read and count.
  const declaredRecords = declareRecords(compilation);
  lowerDeclaredCounters(compilation);
  const profiles = lowerProfiles(compilation);
  lowerRules(compilation);
  const recordTypes = declaredRecords.map((record) => lowerRecord(record, compilation));
  const caps = lowerCaps(compilation);
  const invariants = lowerInvariants(compilation);
  const economics = lowerEconomics(compilation);
  const counters = countersInUse(compilation);
  for (const plan of counters) {
    for (const [action, own] of plan.updates) compilation.builderOf(action).updates.push(...own);
  }

  const actions = builders.map((builder) => lowerAction(builder, economics, compilation));
  const guards = new Map(builders.map((builder) => [builder.action.name, builder.ordered()]));
  const records = recordsInUse(recordTypes, actions, world);
  const { levels, defaultLevel, userLevel, actors } = world.callers;
  const { programs } = world.document;
  const parts = {
    entry: lowerEntry(world),
    tools: lowerTools(world, guards),
    unknownTool: refusal("UNKNOWN_TOOL", "There is no such tool in this world."),
    actions,
    // An integration must know whether `project` is the manifest's own.
    context: world.context.filter(({ name }) => name !== "project" || world.document.context?.project),
    callers: { levels, defaultLevel, userLevel, actors: actors.map(({ name, level }) => ({ name, level })) },
    dataClasses: world.zones.dataClasses,
    counters: counters.map(({ counter }) => counter),
    ...(records.length > 0 && { records }),
    ...(profiles.length > 0 && { profiles }),
    ...(programs && { programs: { keys: [], reviewers: [], ...withoutUndefined(programs) } }),
    ...(world.document.sandbox && { sandbox: { ...world.document.sandbox } }),
    economics: economics && { ...economics, limits: economics.limits.map(({ path: _, ...limit }) => limit) },
    observability: policyObservability(world),
    linkVouchedWhen: linkCondition(compilation),
    invariants,
  };
  checkKinds(compilation);
  warnOfStateVouching(actions, world);
  for (const action of actions) warnOfSilencedRules(action, guards.get(action.name) ?? [], compilation);
  checkLetsInUse(compilation);
  warnOfIdleTransitions(world.zones, new Set(actions.flatMap(({ output }) => output.data)), world);

  const name = world.document.manifest?.name.toWellFormed() ?? "policy";
  const head = { format: IR_FORMAT, version: IR_VERSION, name } as const;
  const body = { definitions: compilation.definitions.usedBy(expressionsIn(parts)), ...parts };
  const readsClock = [parts.entry, ...guards.values()].some((list) => list.some(({ written }) => written?.needsClock));
  return {
    ...head,
    hash: hash("sha256", JSON.stringify(withoutNotes({ ...head, ...body }))),
    ...body,
    readsClock,
    ...(caps.length > 0 && { caps }),
  };
}

function lowerAction(builder: ActionBuilder, economics: PlacedEconomics | null, compilation: Compilation): Action {
  const { world } = compilation;
  const { action, needs, updates, source } = builder;
  const { name, document, tags, open, containment } = action;
  const params = [...action.params, ...needs.borrowed.values()];
  const cost = costOf(action, economics, world);
  lowerSchema(builder, params, compilation.definitions);
  lowerCapabilities(builder, compilation);
  lowerContainment(builder, world);
  lowerZonesAndApproval(builder, world);
  if (economics) lowerCostLimits(builder, cost, economics, world);
  for (const [id, { query, isMissing }] of needs.facts)
    builder.add("facts", isMissing, {
      reason: "ENGINE_ERROR",
      message: `The session gave no answer for ${id}.`,
      written: { text: `the session gave no answer for ${query.written?.text ?? id}` },
    });
  builder.add("passed", TRUE, { verdict: "allow", reason: "ALL_CHECKS_PASSED", message: "The call is allowed." });
  const facts = [...needs.facts.values()].map(({ query }) => query);
  const output = lowerOutput(action, compilation);
  warnOfIdleSources(builder, world);
  const observability = actionObservability(builder, output, world);
  return withoutUndefined({
    name,
    class: document.action_class,
    tags,
    description: document.description,
    params,
    open,
    containment,
    facts,
    updates,
    remembered: builder.remembered.length > 0 ? builder.remembered : undefined,
    profile: builder.profile?.name,
    stops: builder.stops.length > 0 ? builder.stops : undefined,
    output,
    cost,
    observability,
    source,
  });
}

function countersInUse({ counters, counterTypes, world, builderOf }: Compilation): CounterPlan[] {
  const facts = [...world.actions.values()].flatMap((action) => [...builderOf(action).needs.facts.values()]);
  const read = new Set(facts.flatMap(({ query }) => ("counter" in query ? query.counter : [])));
  for (const [name, { counter }] of counterTypes) {
    // Another manifest of the fleet may read a shared one.
    if (counter.scope === "shared") read.add(counter.id);
    else if (!read.has(counter.id))
      world.report.unused(["counters", name], `no rule reads the counter ${quote(name)}`, { part: "key" });
  }
  return [...counters.values()].filter(({ counter }) => read.has(counter.id));
}

function checkLetsInUse(compilation: Compilation): void {
  const { lets, usedLets, world } = compilation;
  for (const [name, { value, path }] of lets) {
    if (usedLets.has(name) || (typeof value === "string" && !compilation.parse(value, path))) continue;
    world.report.unused(path, `no condition uses ${quote(name)}`, { part: "key" });
  }
}

function expressionsIn(value: unknown, found: Expression[] = []): Expression[] {
  if (typeof value !== "object" || value === null) return found;
  if ("operands" in value) found.push(value as Expression);
  else for (const inner of Object.values(value)) expressionsIn(inner, found);
  return found;
}

/** Expressions are the bulk of a policy, and hold nothing for people. A declaration's `source` is a string, and counts. */
function withoutNotes(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNotes);
  if (!isDict(value) || Array.isArray(value.operands)) return value;
  const copy = { ...value };
  for (const key in copy) {
    const isNote = key === "written" || (key === "source" && typeof copy[key] === "object");
    copy[key] = isNote ? undefined : withoutNotes(copy[key]);
  }
  return copy;
}
