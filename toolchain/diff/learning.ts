import { type Action, channelNode, type Declaration, type Output, type Vouching } from "../../ir/action.js";
import { and, FALSE, field, isLiteral, not, or, REQUEST, TRUE } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import type { Request } from "../../ir/request.js";
import { requestPath, substitute } from "../../ir/traverse.js";
import type { Comparison, Pair } from "./comparison.js";
import { DIRECTIONS, type Direction } from "./findings.js";
import { KindComparison, scalarsOf } from "./kinds.js";

/** An edit to what a session learns or remembers. Two policies can differ in it and decide every request alike. */
export interface Lesson {
  readonly pair: Pair;
  readonly direction: Direction;
  readonly why: string;
  /** What to conclude if no episode shows it: that it stands all the same, that nothing is known, or that it is idle. */
  readonly otherwise: "stands" | "undecided" | "dropped";
  /** The calls that teach one policy only, where not all do. */
  readonly when?: Expression;
  /** The name of the record that was edited. */
  readonly record?: string;
  /** A value, or a record, that vouches under one policy only, or an output that only one takes for a refusal. */
  readonly sample?: {
    readonly output?: string;
    readonly value?: unknown;
    readonly record?: unknown;
    readonly context?: Readonly<Record<string, unknown>>;
  };
}

export type Remark = Omit<Lesson, "pair"> & Partial<Pick<Lesson, "pair">>;

const TRUST: readonly Output["trust"][] = ["untrusted", "neutral", "trusted"];
const SOURCES = ["user", "vouched", "any"] as const;

export function moved(isLooser: boolean, why: string): Remark {
  return { direction: isLooser ? "widened" : "narrowed", why, otherwise: "stands" };
}

export function eitherWay(why: string): Remark[] {
  return DIRECTIONS.map((direction) => ({ direction, why, otherwise: "undecided" }));
}

/** The request, if one was found, has the value as its `meta`, which may hold any JSON and which nothing else reads. */
interface ConditionChange {
  readonly isMore: boolean;
  readonly request: Request | undefined;
}

/** Whether the second of two conditions on one variable may hold of more values than the first, or of fewer. */
export async function conditionChanges(
  { subjects, solver }: Comparison,
  conditions: readonly [Expression, Expression],
): Promise<ConditionChange[]> {
  const [before, after] = subjects.map((subject, side) => {
    const condition = subject.intern(conditions[side] as Expression);
    const { free } = solver.interner.entry(condition);
    return substitute(condition, (node) =>
      node.op === "variable" && free.includes(node.name) ? field(REQUEST, "meta", node.type) : undefined,
    );
  }) as [Expression, Expression];
  if (solver.interner.intern(before) === solver.interner.intern(after)) return [];
  const changes: ConditionChange[] = [];
  for (const isMore of [true, false]) {
    const answer = await solver.find(isMore ? and(after, not(before)) : and(before, not(after)));
    if (answer.status !== "none") changes.push({ isMore, request: "request" in answer ? answer.request : undefined });
  }
  return changes;
}

async function compareConditions(
  comparison: Comparison,
  conditions: readonly [Expression, Expression],
  as: "value" | "record",
  what: string,
): Promise<Remark[]> {
  return (await conditionChanges(comparison, conditions)).map(({ isMore, request }) => {
    const note = moved(isMore, `${what} vouches for ${isMore ? "more" : "less"}`);
    if (!request) return { ...note, why: `${what} changed`, otherwise: "undecided" };
    return { ...note, sample: { [as]: request.meta, context: request.context } };
  });
}

async function compareOutputs(comparison: Comparison, { actions }: Pair, kinds: KindComparison): Promise<Remark[]> {
  const [{ output: before }, { output: after, name }] = actions;
  const subject = `the output of ${quote(name)}`;
  const notes: Remark[] = [];
  if (before.trust !== after.trust)
    notes.push(
      moved(
        TRUST.indexOf(after.trust) > TRUST.indexOf(before.trust),
        `${subject} was ${before.trust} and is ${after.trust}`,
      ),
    );
  else if (
    after.trust === "untrusted" &&
    before.channel !== after.channel &&
    namesChannel(comparison, [before.channel, after.channel])
  )
    notes.push(...eitherWay(`${subject} moved from the channel ${quote(before.channel)} to ${quote(after.channel)}`));
  if (before.verifies !== after.verifies)
    notes.push(
      moved(after.verifies, `${subject} ${after.verifies ? "now" : "no longer"} clears what went into the call`),
    );
  for (const held of before.data)
    if (!after.data.includes(held)) notes.push(moved(true, `${subject} no longer holds ${quote(held)} data`));
  for (const held of after.data)
    if (!before.data.includes(held)) notes.push(moved(false, `${subject} now holds ${quote(held)} data`));

  // A field with a `when` verifies, so it vouches even for what was sent unvouched.
  const keyOf = ({ field: path, kind, take }: Vouching): string => JSON.stringify([path, kinds.current(kind), take]);
  for (const [key, { field: path, take }] of new Map(
    [...before.vouches, ...after.vouches].map((each) => [keyOf(each), each]),
  )) {
    const [old, young] = [before, after].map(({ vouches }) => vouches.filter((each) => keyOf(each) === key)) as [
      Vouching[],
      Vouching[],
    ];
    const conditionOf = (vouches: readonly Vouching[]): Expression => or(...vouches.map(({ when }) => when ?? TRUE));
    const what =
      take === "argument" ? `the argument ${quote(path)} of ${quote(name)}` : `the field ${quote(path)} in ${subject}`;
    notes.push(...(await compareConditions(comparison, [conditionOf(old), conditionOf(young)], "record", what)));
    const [verified, verifies] = [old, young].map((vouches) => vouches.some(({ when }) => when !== null));
    if (old.length > 0 && young.length > 0 && verified !== verifies)
      notes.push({
        ...moved(verifies === true, `${what} ${verifies ? "now" : "no longer"} verifies what was sent`),
        otherwise: "dropped",
      });
  }
  return notes;
}

/** Whether a condition can tell these channels from others. */
function namesChannel({ subjects }: Comparison, channels: readonly string[]): boolean {
  const isTaint = (node: Expression | undefined): boolean =>
    node?.op === "field" && requestPath(node)?.join() === "taint";
  const tells = (node: Expression): boolean => {
    if (node.op === "reaches") return channels.some((channel) => node.to === channelNode(channel));
    const [item, other] = node.operands as [Expression, Expression];
    // `tainted` asks only whether there is any. Any other count changes when two channels become one.
    if (node.op === "less" && isLiteral(item, 0) && other.op === "size" && isTaint(other.operands[0])) return false;
    if (!node.operands.some(isTaint)) return node.operands.some(tells);
    return node.op !== "in" || item.op !== "literal" || channels.includes(item.value as string);
  };
  return subjects.some(({ policy: { definitions, economics, tools, actions } }) =>
    [
      ...definitions.map(({ value }) => value),
      ...[
        ...(economics?.limits ?? []),
        ...tools.flatMap(({ guards }) => guards),
        ...actions.flatMap(({ updates }) => updates),
      ].map(({ when }) => when ?? TRUE),
    ].some(tells),
  );
}

export function needsVouching({ facts }: Action): boolean {
  return facts.some(({ kind }) => kind === "arguments" || kind === "vouched");
}

/** With `isEchoed` outputs vouch, and whether they do depends on what went into any call unvouched. */
async function compareParams(
  comparison: Comparison,
  { actions }: Pair,
  kinds: KindComparison,
  isEchoed: boolean,
): Promise<Remark[]> {
  const isContained = actions.every(needsVouching);
  if (!isContained && !isEchoed) return [];
  const sourceOf = (param: Declaration | undefined): (typeof SOURCES)[number] =>
    !param?.source || (param.source === "any" && !isContained) ? "vouched" : param.source;
  const [neededSome, needsSome] = actions.map(
    ({ facts }) => facts.find((query) => query.kind === "arguments")?.needsSome,
  );
  const [old, young] = actions.map(({ params }) => new Map(scalarsOf(params))) as [
    Map<string, Declaration>,
    Map<string, Declaration>,
  ];
  const notes: Remark[] = [];
  for (const path of new Set([...old.keys(), ...young.keys()])) {
    const [before, after] = [old.get(path), young.get(path)];
    // An argument that is not declared is refused, or else must be vouched for.
    if ((!before && !actions[0].open) || (!after && !actions[1].open)) continue;
    const what = `the param ${quote(path)} of ${quote(actions[1].name)}`;
    const [was, is] = [sourceOf(before), sourceOf(after)];
    if (was !== is) {
      const [isLooser, why] = [
        SOURCES.indexOf(is) > SOURCES.indexOf(was),
        `the source of ${what} was ${was} and is ${is}`,
      ];
      notes.push(moved(isLooser, why));
      // A call that is left with nothing to vouch for asks.
      if (needsSome && [was, is].includes("any")) notes.push({ ...moved(!isLooser, why), otherwise: "dropped" });
    }
    if (was !== "vouched" || is !== "vouched") continue;
    for (const { pair, isGained } of kinds.changedVouchers(before?.kind ?? null, after?.kind ?? null)) {
      const source = `the output of ${quote(pair.actions[1].name)}`;
      notes.push({ ...moved(isGained, `${source} ${isGained ? "now" : "no longer"} vouches for ${what}`), pair });
    }
    const [accepted, accepts] = [before?.accepts ?? [], after?.accepts ?? []];
    for (const test of new Set([...accepted, ...accepts])) {
      const isGained = accepts.includes(test);
      if (isGained !== accepted.includes(test))
        notes.push(moved(isGained, `the kind of ${what} ${isGained ? "now" : "no longer"} accepts ${quote(test)}`));
    }
    const conditions = [before?.vouchedWhen ?? FALSE, after?.vouchedWhen ?? FALSE] as const;
    notes.push(...(await compareConditions(comparison, conditions, "value", `the kind of ${what}`)));
  }
  if (neededSome !== undefined && needsSome !== undefined && neededSome !== needsSome)
    notes.push(
      moved(neededSome, `${quote(actions[1].name)} ${needsSome ? "now" : "no longer"} needs an argument to vouch for`),
    );
  return notes;
}

export async function lessonsOf(comparison: Comparison): Promise<Lesson[]> {
  const lessons: Lesson[] = [];
  const kinds = new KindComparison(comparison.pairs);
  const links = comparison.subjects.map(({ policy }) => policy.linkVouchedWhen ?? FALSE) as [Expression, Expression];
  const linking = comparison.pairs.find(({ actions }) => actions.every(needsVouching));
  const vouches = ({ output }: Action): boolean => output.trust === "trusted" || output.vouches.length > 0;
  const isEchoed = linking !== undefined && comparison.pairs.some(({ actions }) => actions.every(vouches));
  for (const pair of comparison.pairs) {
    const notes = [
      ...(await compareOutputs(comparison, pair, kinds)),
      ...(await compareParams(comparison, pair, kinds, isEchoed)),
      ...(pair === linking ? await compareConditions(comparison, links, "value", "the kind of links") : []),
    ];
    lessons.push(...notes.map((note) => ({ pair, ...note })));
  }
  return lessons;
}
