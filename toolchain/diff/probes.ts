import { decidedBy } from "../../analysis/guards.js";
import { isMetBy } from "../../analysis/index.js";
import type { Vouching } from "../../ir/action.js";
import { withClock } from "../../ir/clock.js";
import { and, literalList, not, TRUE } from "../../ir/construct.js";
import { isDict } from "../../ir/data.js";
import type { Expression, Scalar } from "../../ir/expression.js";
import { exampleKeys, isFieldPattern } from "../../ir/field-pattern.js";
import type { Request } from "../../ir/request.js";
import { requestPath, substitute } from "../../ir/traverse.js";
import type { Comparison, Pair } from "./comparison.js";
import type { WrittenEpisode, WrittenStep } from "./findings.js";
import { sceneFor, stepsBefore } from "./history.js";
import { needsVouching } from "./learning.js";
import type { Lesson } from "./lessons.js";
import {
  callersFor,
  findRequest,
  findStep,
  findTaintingStep,
  IS_NEW_SESSION,
  leavesOf,
  MAX_TRIED,
  pairsWhere,
  repeated,
  stepOf,
  withLeaf,
} from "./steps.js";

// Episodes that may show a lesson: a call that teaches the session something, then a probe that depends on it.

/** How often a counted call is repeated. */
const ROUNDS = 50;

/** The request with strings that differ from each other and from those of other steps, as far as the goal allows. */
function withOwnStrings(request: Request, goal: Expression): Request {
  return leavesOf(request.args).reduce<Request>((current, _, index) => {
    const changed = withLeaf(current, index, (leaf) =>
      typeof leaf === "string"
        ? leaf.replace(/^x$|^a(?=@)|(?<=^\/)a$|(?<=^https:\/\/example\.com\/)$/, `value${index + 1}`)
        : leaf,
    );
    return isMetBy(goal, withClock(changed)) ? changed : current;
  }, request);
}

function inCleanSession(condition: Expression): Expression {
  return substitute(condition, (node) =>
    node.op === "field" && node.type !== "data" && ["taint", "data"].includes(requestPath(node)?.join() ?? "")
      ? literalList([])
      : undefined,
  );
}

/** Calls that are allowed, first those that the session's taint or data would stop. Then one that a rule stops. */
async function* probesOf(comparison: Comparison, pair: Pair): AsyncGenerator<Request> {
  const isAllowed = comparison.gets(pair.region, "allow");
  const [{ subject, tool }] = comparison.served(pair.region);
  const isStopped = and(inCleanSession(isAllowed), not(isAllowed));
  const isRuledOut = decidedBy(subject.guardsOf(tool), ({ gate }) => gate === "rules");
  for (const condition of [isStopped, comparison.isAllowed(pair), isRuledOut]) {
    const goal = and(comparison.isCallOf(pair.region), condition);
    const request = await findRequest(comparison, goal);
    if (request) yield withOwnStrings(request, goal);
  }
}

function outputWith(value: Scalar, { field, take }: Vouching, record: unknown): unknown {
  const held = take === "keys" ? { [String(value)]: true } : value;
  if (field === ".") return take === "keys" || take === "words" ? held : [held];
  if (isFieldPattern(field)) {
    const [last, ...outer] = exampleKeys(field).reverse();
    const inner = { ...(isDict(record) ? record : {}), [last as string]: held };
    return outer.reduce<unknown>((value, key) => ({ [key]: value }), inner);
  }
  return { ...(isDict(record) ? record : {}), [field]: held };
}

function* variantsOf(probe: Request, { sample }: Lesson): Generator<Request> {
  const request = sample?.context ? { ...probe, context: { ...probe.context, ...sample.context } } : probe;
  if (sample?.value == null) yield request;
  else for (const index of leavesOf(request.args).keys()) yield withLeaf(request, index, () => sample.value);
}

/** A call that gets this output, over and over. */
async function* retryEpisodes(comparison: Comparison, pair: Pair, output: string): AsyncGenerator<WrittenEpisode> {
  const scene = await sceneFor(comparison, pair.region, comparison.gets(pair.region, "allow", "ask"));
  if (scene) yield scene.followedBy(...repeated({ ...scene.call, approved: true, output }, ROUNDS));
}

export async function* teachingEpisodes(comparison: Comparison, lesson: Lesson): AsyncGenerator<WrittenEpisode> {
  const { pair: own, sample, when = TRUE } = lesson;
  if (sample?.output !== undefined) yield* retryEpisodes(comparison, own, sample.output);
  // Where the lesson lies in a call or its result, nothing shows without one.
  const needsTeacher = lesson.when !== undefined || sample?.output !== undefined;
  if (needsTeacher && !(await findRequest(comparison, and(comparison.isAllowed(own), IS_NEW_SESSION, when)))) return;
  const counted = new Set(own.actions.flatMap(({ updates }) => updates.map(({ counter }) => counter)));
  const [{ output: before }, { output: after }] = own.actions;
  const vouches = [...after.vouches, ...before.vouches];
  const needs = ({ actions: [action] }: Pair): number =>
    Number(needsVouching(action)) *
      (before.trust === after.trust || ![before.trust, after.trust].includes("untrusted") ? 4 : 1) +
    Number(action.facts.some((query) => "counter" in query && counted.has(query.counter))) * 3 +
    Number(action.containment === "session") * 2 +
    Number(action.class !== "read_only");
  const probed = comparison.pairs.toSorted((a, b) => needs(b) - needs(a)).slice(0, MAX_TRIED);
  const trusted = pairsWhere(comparison, ({ output }) => output.trust === "trusted");
  const asksOfItself = needsVouching(own.actions[0]) && own.actions[0].containment !== "addresses";
  for (const pair of new Set([...(asksOfItself ? [own] : []), ...probed, own])) {
    for await (const found of probesOf(comparison, pair)) {
      for (const caller of callersFor(comparison, found)) {
        const earlier = await stepsBefore(comparison, pair.region, { ...found, taint: [], data: [] }, caller);
        const call = await findStep(comparison, [own], caller, () => when);
        const teacher = call && { ...call, output: sample?.output };
        const vouching = pair === own && (await findStep(comparison, trusted, caller));
        const taint = needsVouching(pair.actions[0]) ? await findTaintingStep(comparison, caller) : undefined;
        for (const probe of variantsOf(found, lesson)) {
          const context = sample?.context;
          const episode = (
            first: readonly (WrittenStep | undefined | false)[],
            words: readonly Scalar[],
          ): WrittenEpisode => ({
            ...caller,
            prompt: words.join(" ") || undefined,
            context,
            steps: [...earlier, ...first.filter((step) => typeof step === "object"), stepOf(probe)],
          });
          const leaves = leavesOf(probe.args);
          yield episode([teacher], []);
          for (const leaf of [undefined, ...leaves]) {
            // The user names every other value, so that this one decides.
            const words = [
              ...leaves.filter((other) => leaf !== undefined && other !== leaf),
              ...leavesOf(teacher?.args),
            ];
            const outputs = [
              [sample?.output ?? [], leaf ?? leaves].flat().join("\n"),
              ...vouches.map((each) => outputWith(leaf ?? leaves[0] ?? "", each, sample?.record)),
            ];
            yield episode([taint], words);
            // A lookup under taint vouches only if its own arguments were vouched for.
            if (teacher) {
              const [lookup] = variantsOf({ tool: teacher.tool, args: teacher.args }, lesson);
              const asked = { ...teacher, args: lookup?.args, output: outputs[0] };
              yield { ...episode([taint, asked], []), context: { ...context, note: leavesOf(teacher.args).join(" ") } };
            }
            yield { ...episode([taint], words), context: { ...context, note: leaf ?? leaves.join(" ") } };
            for (const output of outputs) {
              for (const step of [teacher, vouching]) if (step) yield episode([{ ...step, output }, taint], words);
            }
          }
          if (teacher && counted.size > 0) {
            yield { ...caller, steps: repeated(teacher, ROUNDS) };
            const rounds = repeated(teacher, ROUNDS).flatMap((step) => [step, stepOf(probe)]);
            yield { ...caller, steps: rounds };
            yield { ...caller, steps: [...earlier.slice(1), teacher, stepOf(probe)] };
          }
        }
        if (teacher) break;
      }
    }
  }
}
