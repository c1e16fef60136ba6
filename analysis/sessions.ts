import type { Action, Candidates, Counter, CounterUpdate, FactQuery } from "../ir/action.js";
import { withClock } from "../ir/clock.js";
import { all, and, equals, exists, field, has, is, literal, not, TRUE, variable } from "../ir/construct.js";
import type { Dict } from "../ir/data.js";
import { type Expression, type Kind, type Type, typeOf } from "../ir/expression.js";
import { getOrInsert } from "../ir/maps.js";
import type { Guard, Tool } from "../ir/policy.js";
import type { Request } from "../ir/request.js";
import { isMetBy } from "./problem.js";
import { ANSWERS, atMost, implies, SESSION_FACTS } from "./requests.js";
import type { Subject } from "./subject.js";

// What is true of every request that a session makes. Without it a count could be 2.5, or less than none.

export interface Served {
  readonly subject: Subject;
  readonly tool: Tool | undefined;
}

export function guardsOf({ subject, tool }: Served): readonly Guard[] {
  return subject.guardsOf(tool);
}

export function queriesOf({ subject, tool }: Served): FactQuery[] {
  return subject.actionsOf(tool).flatMap(({ facts }) => facts);
}

type Tally = Extract<FactQuery, { kind: "counter" | "counterEach" }>;

const isLike = (data: Expression, { value }: Candidates): Expression => is(data, typeOf(value) as Kind);
const entriesOf = ({ id }: FactQuery): Expression => field(ANSWERS, id, { list: "data" });

/** Holds `claim` of each figure that the query is answered with, and of its key. */
function ofEachFigure(
  query: Tally,
  name: string,
  claim: (figure: (type: Type) => Expression, key?: Expression) => Expression,
): Expression {
  if (query.kind === "counter") return claim((type) => field(ANSWERS, query.id, type), query.key?.value);
  const entry = variable(name, "data");
  const key = field(entry, "key", typeOf(query.keys.value));
  return all(
    entriesOf(query),
    name,
    claim((type) => field(entry, "value", type), key),
  );
}

function ofEachCandidate({ bindings }: Candidates, claim: Expression): Expression {
  return bindings.reduceRight((body, { list, variable: name }) => all(list, name, body), claim);
}

function isSoundTally(query: Tally, { measure }: Counter, action: Action): Expression {
  const own = action.updates.find(({ counter }) => counter === query.counter);
  const areFigures = ofEachFigure(query, "#entry", (figure, key) => {
    if (measure === "last") return TRUE;
    const atLeast = (least: Expression): Expression => atMost(least, figure("number"));
    if (measure === "count") return and(is(figure("data"), "int"), atLeast(literal(0)));
    if (!own?.value) return atLeast(literal(0));
    // A sum has this call's part in it.
    const hasOwnPart = atLeast(own.value);
    const ofOwnKey =
      own.keys && key ? ofEachCandidate(own.keys, implies(equals(own.keys.value, key), hasOwnPart)) : hasOwnPart;
    return and(atLeast(literal(0)), implies(own.when, ofOwnKey));
  });
  if (query.kind === "counter") return areFigures;
  const isListed = equals(field(variable("#entry", "data"), "key", typeOf(query.keys.value)), query.keys.value);
  const hasKey = isLike(field(variable("#entry", "data"), "key"), query.keys);
  return and(
    areFigures,
    all(entriesOf(query), "#entry", hasKey),
    ofEachCandidate(query.keys, exists(entriesOf(query), "#entry", isListed)),
  );
}

/** `covering` has, for each feed that adds, the feeds without keys that would count all of its calls. */
type Feeds = Record<CounterUpdate["effect"], Set<string>> & { readonly covering: string[][] };
const feedsBySubject = new WeakMap<Subject, Map<string, Feeds>>();

/** What adds to a counter and what resets it, in a form that does not depend on its name. */
function feedsOf(subject: Subject, id: string): Feeds {
  const known = getOrInsert(feedsBySubject, subject, () => new Map());
  return getOrInsert(known, id, () => {
    const feeds: Feeds = { add: new Set(), reset: new Set(), covering: [] };
    for (const { name, updates } of subject.policy.actions) {
      for (const { counter: _, ...update } of updates.filter((each) => each.counter === id)) {
        for (const tool of subject.toolsOf(name)) {
          const feed = (changes: Partial<CounterUpdate>): string =>
            subject.fingerprint([tool.name, subject.routesTo(tool, name), { ...update, ...changes }]);
          feeds[update.effect].add(feed({}));
          const wider = [update.on, "allowed" as const].flatMap((on) =>
            [update.when, TRUE].map((when) => feed({ on, when, keys: null })),
          );
          if (update.effect === "add") feeds.covering.push(wider);
        }
      }
    }
    return feeds;
  });
}

interface Asked<Query = Tally> {
  readonly subject: Subject;
  readonly query: Query;
  readonly counter: Counter;
}

/** With room for a change of the clocks. */
const LONGEST_HOURS = { day: 27, week: 7 * 24 + 3, month: 31 * 24 + 3 };

/** Whether the first window never reaches further back than the second. A period may only just have begun. */
function isWindowWithin({ windowSeconds, period }: Counter, other: Counter): boolean {
  if (other.period) return period?.zone === other.period.zone && ["day", other.period.every].includes(period.every);
  const longest = period ? LONGEST_HOURS[period.every] * 3600 : (windowSeconds ?? Infinity);
  return longest <= (other.windowSeconds ?? Infinity);
}

/** Whether the first counts nothing that the second leaves out. */
function countsNoMore(first: Asked<FactQuery>, second: Asked): boolean {
  const { measure, scope, refundFailed } = first.counter;
  const { counter: other } = second;
  if (measure !== other.measure || scope !== other.scope || !isWindowWithin(first.counter, other)) return false;
  if (other.refundFailed && !refundFailed) return false;
  const [few, many] = [feedsOf(first.subject, first.counter.id), feedsOf(second.subject, other.id)];
  const isWithin = (part: Set<string>, whole: Set<string>): boolean => [...part].every((feed) => whole.has(feed));
  // A key that a list holds twice may be counted twice.
  const hasKeys = first.query.kind === "counterEach" || (first.query.kind === "counter" && first.query.key !== null);
  const isCovered =
    measure !== "last" && !hasKeys && few.covering.every((wider) => wider.some((feed) => many.add.has(feed)));
  return (
    (isWithin(few.add, many.add) || isCovered) &&
    isWithin(many.reset, few.reset) &&
    (measure !== "last" || few.add.size === many.add.size)
  );
}

function agree(first: Asked, second: Asked): Expression {
  if (first.query.id === second.query.id || !countsNoMore(first, second)) return TRUE;
  return ofEachFigure(first.query, "#entry", (figure, key) =>
    ofEachFigure(second.query, "#other", (otherFigure, otherKey) => {
      const sameKey = key && otherKey ? equals(first.subject.intern(key), second.subject.intern(otherKey)) : TRUE;
      if (first.counter.measure !== "last") return implies(sameKey, atMost(figure("number"), otherFigure("number")));
      const alike = (["string", "number", "bool"] as const).map((type) => equals(figure(type), otherFigure(type)));
      return implies(sameKey, implies(has(figure("data")), and(has(otherFigure("data")), ...alike)));
    }),
  );
}

/** What was seen was called. */
function agreeOnSeen(seen: Asked<FactQuery>, calls: Asked): Expression {
  if (calls.query.kind !== "counter" || calls.query.key || !countsNoMore(seen, calls)) return TRUE;
  return all(entriesOf(seen.query), "#entry", atMost(literal(1), field(ANSWERS, calls.query.id, "number")));
}

/**
 * The request has the clock, no approval yet, and answers that a session could give to all these tools. It is within
 * its cost limits, which have no bearing on other guards.
 */
export function isFromSession(served: readonly Served[]): Expression {
  const asked: Asked[] = [];
  const seen: Asked<FactQuery>[] = [];
  const answered = served.flatMap(({ subject, tool }) => [
    ...subject.guardsOf(tool).flatMap(({ gate, when }) => (gate === "facts" ? not(when) : [])),
    ...subject.actionsOf(tool).flatMap((action) =>
      action.facts.flatMap((query) => {
        const counter = subject.policy.counters.find(({ id }) => "counter" in query && id === query.counter) as Counter;
        if (query.kind === "seen") seen.push({ subject, query, counter });
        if (query.kind === "cost") return equals(field(field(ANSWERS, query.id), "exceeded", "string"), literal(""));
        if (query.kind === "tokens" || query.kind === "duration")
          return atMost(literal(0), field(ANSWERS, query.id, "number"));
        if (query.kind === "seen" || query.kind === "vouched" || query.kind === "copied" || query.kind === "said")
          return all(entriesOf(query), "#entry", isLike(variable("#entry", "data"), query.candidates));
        if (query.kind !== "counter" && query.kind !== "counterEach") return [];
        asked.push({ subject, query, counter });
        return implies(subject.routesTo(tool, action.name), subject.intern(isSoundTally(query, counter, action)));
      }),
    ),
  ]);
  const agreements = asked.flatMap((second) => [
    ...asked.map((first) => agree(first, second)),
    ...seen.map((first) => agreeOnSeen(first, second)),
  ]);
  // What passes a wider test of the arguments passes a narrower one.
  const vouchings = served.flatMap(queriesOf).filter((query) => query.kind === "arguments");
  const passes = ({ id }: FactQuery): Expression => field(ANSWERS, id, "bool", true);
  for (const wide of vouchings) {
    for (const narrow of vouchings.filter(({ only }) => only && only !== wide.only && wide.only !== "urls"))
      agreements.push(implies(passes(wide), passes(narrow)));
  }
  const depth = field(SESSION_FACTS, "depth");
  return and(
    not(has(field(SESSION_FACTS, "granted"))),
    implies(has(depth), is(depth, "int")),
    served.some(({ subject }) => subject.policy.readsClock) ? has(field(SESSION_FACTS, "now")) : TRUE,
    implies(has(ANSWERS), and(...answered, ...agreements)),
  );
}

/** The request without its time, if the present will do: `ahc decide` supplies that. */
export function withoutClock(request: Request, goal: Expression): Request {
  const { sessionFacts: { now, ...facts } = {}, ...rest } = request;
  const timeless: Dict = Object.keys(facts).length > 0 ? { ...rest, sessionFacts: facts } : rest;
  return now !== undefined && isMetBy(goal, withClock(timeless)) ? (timeless as unknown as Request) : request;
}
