import { type Action, channelNode, type Declaration, type Output, type Vouching } from "../../ir/action.js";
import { FALSE, isLiteral, or, TRUE } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { groupBy } from "../../ir/maps.js";
import { quote } from "../../ir/print.js";
import { requestPath } from "../../ir/traverse.js";
import { conditionsOf, LESS_VOUCHED, MORE_DATA, MORE_TAINT } from "./answers.js";
import type { Comparison, Pair } from "./comparison.js";
import { both } from "./findings.js";
import { KindComparison, scalarsOf } from "./kinds.js";
import { conditionChanges, eitherWay, type Lesson, moved, ofEachPair, type Remark } from "./lessons.js";

// Edits to what taints a session, and to what vouches for a value.

const TRUST: readonly Output["trust"][] = ["untrusted", "neutral", "trusted"];
const SOURCES = ["user", "vouched", "any"] as const;

/** Such a lesson narrows by letting less be vouched for. */
function vouching(isMore: boolean, why: string): Remark {
  return moved(isMore, why, LESS_VOUCHED);
}

const now = (isSo: boolean): string => (isSo ? "now" : "no longer");

/** Each item that only one of the lists has, and whether that is the second. */
function changedItems<Item>(before: readonly Item[], after: readonly Item[]): [Item, boolean][] {
  const changed = [...new Set([...before, ...after])].filter((item) => before.includes(item) !== after.includes(item));
  return changed.map((item) => [item, after.includes(item)]);
}

async function* compareConditions(
  comparison: Comparison,
  conditions: readonly [Expression, Expression],
  as: "value" | "record",
  what: string,
): AsyncGenerator<Remark> {
  for (const { isMore, request } of await conditionChanges(comparison, conditions)) {
    const remark = vouching(isMore, `${what} vouches for ${isMore ? "more" : "less"}`);
    if (request) yield { ...remark, sample: { [as]: request.meta, context: request.context } };
    else yield { ...remark, why: `${what} changed`, otherwise: "undecided" };
  }
}

async function* compareOutputs(
  comparison: Comparison,
  { actions }: Pair,
  kinds: KindComparison,
): AsyncGenerator<Remark> {
  const [{ output: before }, { output: after, name }] = actions;
  const subject = `the output of ${quote(name)}`;
  const channels = [before.channel, after.channel];
  if (before.trust !== after.trust) {
    const isLooser = TRUST.indexOf(after.trust) > TRUST.indexOf(before.trust);
    const taints = after.trust === "untrusted" ? [MORE_TAINT] : [];
    yield moved(isLooser, `${subject} was ${before.trust} and is ${after.trust}`, LESS_VOUCHED, ...taints);
  } else if (after.trust === "untrusted" && before.channel !== after.channel && namesChannel(comparison, channels))
    yield* eitherWay(`${subject} moved from the channel ${quote(before.channel)} to ${quote(after.channel)}`);
  if (before.verifies !== after.verifies)
    yield vouching(after.verifies, `${subject} ${now(after.verifies)} clears what went into the call`);
  for (const [held, holds] of changedItems(before.data, after.data))
    yield moved(!holds, `${subject} ${now(holds)} holds ${quote(held)} data`, MORE_DATA);

  // A field with a `when` verifies, so it vouches even for what was sent unvouched.
  const keyOf = ({ field: path, kind, take }: Vouching): string => JSON.stringify([path, kinds.current(kind), take]);
  for (const [key, [{ field: path, take }]] of groupBy([...before.vouches, ...after.vouches], keyOf)) {
    const [old, young] = both([before, after], ({ vouches }) => vouches.filter((each) => keyOf(each) === key));
    const conditions = both([old, young], (vouches) => or(...vouches.map(({ when }) => when ?? TRUE)));
    const what =
      take === "argument" ? `the argument ${quote(path)} of ${quote(name)}` : `the field ${quote(path)} in ${subject}`;
    yield* compareConditions(comparison, conditions, "record", what);
    const [verified, verifies] = both([old, young], (vouches) => vouches.some(({ when }) => when !== null));
    if (old.length > 0 && young.length > 0 && verified !== verifies)
      yield { ...vouching(verifies, `${what} ${now(verifies)} verifies what was sent`), otherwise: "dropped" };
  }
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
  return subjects.some(({ policy }) => conditionsOf(policy).some(tells));
}

export function needsVouching({ facts }: Action): boolean {
  return facts.some(({ kind }) => kind === "arguments" || kind === "vouched");
}

/** A path is vouched for by what it resolves to, and only a line of shell as it stands. */
function spellingOf(param: Declaration | undefined): string {
  return param?.type === "path" || param?.type === "shell" ? `${param.type} ${param.base}` : "text";
}

/** With `isEchoed` outputs vouch, and whether they do depends on what went into any call unvouched. */
async function* compareParams(
  comparison: Comparison,
  { actions }: Pair,
  kinds: KindComparison,
  isEchoed: boolean,
): AsyncGenerator<Remark> {
  const isContained = actions.every(needsVouching);
  if (!isContained && !isEchoed) return;
  const sourceOf = (param: Declaration | undefined): (typeof SOURCES)[number] =>
    !param?.source || (param.source === "any" && !isContained) ? "vouched" : param.source;
  const [neededSome, needsSome] = both(
    actions,
    ({ facts }) => facts.find((query) => query.kind === "arguments")?.needsSome,
  );
  const [old, young] = both(actions, ({ params }) => new Map(scalarsOf(params)));
  const name = quote(actions[1].name);
  for (const path of new Set([...old.keys(), ...young.keys()])) {
    const [before, after] = [old.get(path), young.get(path)];
    // An argument that is not declared is refused, or else must be vouched for.
    if ((!before && !actions[0].open) || (!after && !actions[1].open)) continue;
    const what = `the param ${quote(path)} of ${name}`;
    const [was, is] = [sourceOf(before), sourceOf(after)];
    if (was !== is) {
      const isLooser = SOURCES.indexOf(is) > SOURCES.indexOf(was);
      const why = `the source of ${what} was ${was} and is ${is}`;
      yield vouching(isLooser, why);
      // A call that is left with nothing to vouch for asks.
      if (needsSome && [was, is].includes("any")) yield { ...vouching(!isLooser, why), otherwise: "dropped" };
    }
    if (isContained && is !== "any" && spellingOf(before) !== spellingOf(after))
      yield* eitherWay(`${what} is vouched for in other spellings`);
    if (was !== "vouched" || is !== "vouched") continue;
    for (const { pair, isGained } of kinds.changedVouchers(before?.kind ?? null, after?.kind ?? null)) {
      const source = `the output of ${quote(pair.actions[1].name)}`;
      yield { ...vouching(isGained, `${source} ${now(isGained)} vouches for ${what}`), pair };
    }
    for (const [test, isGained] of changedItems(before?.accepts ?? [], after?.accepts ?? []))
      yield vouching(isGained, `the kind of ${what} ${now(isGained)} accepts ${quote(test)}`);
    const conditions = both([before, after], (param) => param?.vouchedWhen ?? FALSE);
    yield* compareConditions(comparison, conditions, "value", `the kind of ${what}`);
  }
  if (neededSome !== undefined && needsSome !== undefined && neededSome !== needsSome)
    yield vouching(neededSome, `${name} ${now(needsSome)} needs an argument to vouch for`);
}

export async function* learningLessons(comparison: Comparison): AsyncGenerator<Lesson> {
  const { pairs, subjects } = comparison;
  const kinds = new KindComparison(pairs);
  const links = both(subjects, ({ policy }) => policy.linkVouchedWhen ?? FALSE);
  const linking = pairs.find(({ actions }) => actions.every(needsVouching));
  const vouches = ({ output }: Action): boolean => output.trust === "trusted" || output.vouches.length > 0;
  const isEchoed = linking !== undefined && pairs.some(({ actions }) => actions.every(vouches));
  const wantsFresh = pairs.some(({ actions }) =>
    scalarsOf(actions[1].params).some(([, { accepts }]) => accepts?.includes("fresh")),
  );
  yield* ofEachPair(comparison, async function* (_, pair) {
    yield* compareOutputs(comparison, pair, kinds);
    yield* compareParams(comparison, pair, kinds, isEchoed);
    if (pair === linking) yield* compareConditions(comparison, links, "value", "the kind of links");
    // An address that is approved for a read passes for all reads, and a read leaves a code fresh.
    const [wasRead, isRead] = both(pair.actions, (action) => action.class === "read_only");
    if (wasRead !== isRead && (wantsFresh || pair.actions.every(needsVouching)))
      yield vouching(isRead, `${quote(pair.actions[1].name)} ${now(isRead)} counts as a read`);
  });
}
