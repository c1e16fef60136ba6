import { type Candidates, channelNode, type FactQuery, VALUE_NODE } from "../../ir/action.js";
import { candidateValues } from "../../ir/candidates.js";
import type { Scope } from "../../ir/evaluate.js";
import type { Scalar } from "../../ir/expression.js";
import type { Edge } from "../../ir/graph.js";
import type { Policy } from "../../ir/policy.js";
import { distinctKeys, keyedRecord } from "../../ir/records.js";
import type { ValueHint } from "../../search/hints.js";
import type { Dice } from "./dice.js";
import type { ValueGenerator } from "./values.js";

/** An answer that a session could give to the query, for the request in `scope`. */
export function drawAnswer(
  values: ValueGenerator,
  query: FactQuery,
  hint: ValueHint,
  policy: Policy,
  scope: Scope,
): unknown {
  const { dice } = values;
  const distinct = (candidates: Candidates): Scalar[] => [...new Set(candidateValues(candidates, scope))];
  const figure = (counter: string, place: ValueHint): unknown => {
    const measure = policy.counters.find(({ id }) => id === counter)?.measure;
    if (measure !== "last") return amount(values, place, measure === "count");
    if (dice.chance(0.25)) return null;
    return place.type === "string"
      ? values.text(place)
      : place.type === "bool"
        ? dice.chance(0.5)
        : values.number(place, false);
  };
  const record = (name: string, place: ValueHint): unknown =>
    values.members(policy.records?.find((type) => type.name === name)?.fields ?? [], place, false);
  switch (query.kind) {
    case "record":
      return dice.chance(0.1) ? null : record(query.record, hint);
    case "recordEach":
      return [...distinctKeys(query, scope).values()]
        .filter(() => dice.chance(0.9))
        .map((key) => keyedRecord(key, record(query.record, hint.at("value"))));
    case "counter":
      return figure(query.counter, hint);
    case "counterEach":
      return distinct(query.keys).map((key) => ({ key, value: figure(query.counter, hint.at("value")) }));
    case "seen":
    case "vouched":
    case "said":
    case "copied": {
      const share = dice.pick([0, 0.5, 1]);
      return distinct(query.candidates).filter(() => dice.chance(share));
    }
    case "derivation":
      return drawGraph(dice, distinct(query.candidates), policy);
    case "arguments":
      return dice.chance(0.5);
    case "tokens":
    case "duration":
      return amount(values, hint, query.kind === "tokens");
    case "cost":
      return {
        exceeded: dice.chance(0.6) ? "" : dice.pick(["", ...hint.at("exceeded").values]),
        replan: dice.chance(0.5),
      };
  }
}

/** Often zero, since one spent budget hides every gate behind it. */
export function amount(values: ValueGenerator, hint: ValueHint, isWhole: boolean): number {
  return values.dice.chance(0.3) ? 0 : Math.min(Math.abs(values.number(hint, isWhole)), 2 ** 53);
}

/** Each call leads only to later ones, so there is no cycle. A few graphs are long, or have many paths that meet. */
function drawGraph(dice: Dice, candidates: readonly Scalar[], { actions }: Policy): unknown {
  const starts = candidates.map((value, index) => ({ value, node: `value:${index}` }));
  const calls = dice.chance(0.03) ? 70 : dice.between(1, 6);
  const edges: Edge[] = starts.flatMap(({ node }) => [
    { from: VALUE_NODE, to: node },
    ...dice.times(0, 2, () => ({ from: node, to: `call:${dice.between(0, Math.min(calls - 1, 3))}` })),
  ]);
  for (let call = 0; call < calls; call++) {
    const from = `call:${call}`;
    const channel = dice.chance(2 / calls) ? dice.pick(actions).output.channel : "other";
    edges.push({ from, to: channelNode(channel) });
    for (const step of [1, 2])
      if (call + step < calls && dice.chance(0.6)) edges.push({ from, to: `call:${call + step}` });
  }
  // Edges that lead nowhere change no answer, but Rego searches a graph with many branches in another way.
  if (dice.chance(0.6)) edges.push(...dice.times(8, 8, (index) => ({ from: "call:aside", to: `call:aside ${index}` })));
  return { starts, edges };
}
