import fc from "fast-check";
import type { HostRelation } from "../../backends/datalog/engine/view.js";

const CONSTANTS = ["0", "1", "2", "3", "-1.5", "4e9", '"a"', '"b"', "null", "true"];
const VARIABLES = ["X", "Y", "Z", "W"];

/** The input of a query is a list of edges. */
export const GRAPH_VIEWS = new Map<string, HostRelation>([
  ["node", { kind: "generator", inputs: 0, readsQuery: true, run: (edges) => edges.flat() }],
  [
    "edge",
    {
      kind: "generator",
      inputs: 1,
      readsQuery: true,
      run: (edges, node) => edges.filter(([from]) => from === node).map(([, to]) => to),
    },
  ],
  ["turn", { kind: "function", inputs: 1, run: (value) => (Number.isInteger(value) ? (value + 1) % 5 : null) }],
  ["odd", { kind: "test", inputs: 1, run: (value) => typeof value === "number" && value % 2 === 1 }],
]);

const INPUTS = [
  { name: "node", modes: "-" },
  { name: "edge", modes: "+-" },
  { name: "turn", modes: "+-" },
  { name: "odd", modes: "+" },
].map((relation) => ({ ...relation, layer: -1 }));

const atom = (name, terms) => (terms.length > 0 ? `${name}(${terms.join(", ")})` : name);

/**
 * A safe, stratified program with its queries' inputs. Relations of one layer may use each other; `not` and `min` look
 * only at lower layers. `shown` are the relations that can be listed.
 */
export function randomProgram(seed) {
  const numbers = fc.sample(fc.noBias(fc.nat(1_000_000)), { seed, numRuns: 4000 });
  let next = 0;
  const below = (limit) => numbers[next++ % numbers.length] % limit;
  const pick = (items) => items[below(items.length)];
  const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  const constant = () => pick(below(2) ? CONSTANTS.slice(0, 4) : CONSTANTS);

  let layer = 0;
  const relations = times(3 + below(6), (index) => {
    const demand = index > 0 && below(4) === 0;
    if (demand) layer++;
    const modes = times(below(4) || below(3), () => (demand && below(2) ? "+" : "-")).join("");
    const relation = { name: `p${index}`, modes, demand, layer };
    if (demand || below(2)) layer++;
    return relation;
  });

  function rule(head, keyed) {
    const terms = [...head.modes].map((mode) =>
      mode === "+" ? (keyed || !below(4) ? constant() : pick(VARIABLES)) : "",
    );
    const bound = terms.filter((term) => VARIABLES.includes(term));
    const known = () => (bound.length > 0 && below(6) ? pick(bound) : constant());
    const bind = () => {
      bound.push(pick(VARIABLES));
      return bound.at(-1);
    };
    const lower = [...INPUTS, ...relations.filter(({ layer }) => layer < head.layer)];
    const peers = head.demand ? [] : relations.filter(({ layer }) => layer === head.layer);
    const closed = ({ modes }) => [...modes].map((mode) => (mode === "-" && !below(3) ? "_" : known()));

    const body = times(1 + below(4), (index) => {
      const used = pick(lower);
      const choice = index === 0 && bound.length === 0 ? 9 : below(10);
      if (choice < 2) return `not ${atom(used.name, closed(used))}`;
      if (choice === 2) return `${pick(["", "not "])}${known()} ${pick(["=", "!=", "<", "<=", ">", ">="])} ${known()}`;
      if (choice === 3 && used.modes.includes("-")) {
        const inner = atom(used.name, closed(used).with(used.modes.lastIndexOf("-"), "M"));
        return `${bind()} = min M : ${inner}`;
      }
      const { name, modes } = peers.length > 0 && !below(3) ? pick(peers) : used;
      const inputs = [...modes].map((mode) => mode === "+" && known());
      return atom(
        name,
        inputs.map((input) => input || (below(5) ? bind() : pick(["_", constant()]))),
      );
    });
    if (!below(3)) body.reverse();
    const columns = terms.map((term) => term || (keyed ? String(below(9)) : known()));
    return `${atom(head.name, columns)} :- ${body.join(", ")}.`;
  }

  const lines = INPUTS.map(({ name, modes }) => `.input ${atom(name, [...modes])}`);
  for (const relation of relations) {
    const { name, modes, demand } = relation;
    const keyed = demand && below(2) === 0;
    if (demand) lines.push(`.demand ${atom(name, [...modes])}`);
    const facts = demand || below(2) || !modes ? 0 : 1 + below(14);
    lines.push(...times(facts, () => `${atom(name, [...modes].map(constant))}.`));
    lines.push(...times(keyed ? 8 : below(3) + (facts ? 0 : 1), () => rule(relation, keyed)));
  }
  // Chance alone seldom asks for the least of a relation with many rules.
  const probes = relations.filter(({ demand, modes }) => demand && modes.includes("-"));
  for (const { name, modes } of probes) {
    const terms = [...modes].map((mode) => (mode === "+" ? "X" : "_")).with(modes.lastIndexOf("-"), "M");
    lines.push(`least_${name}(X, N) :- node(X), N = min M : ${atom(name, terms)}.`);
  }
  return {
    text: lines.join("\n"),
    shown: [
      ...relations.filter(({ demand }) => !demand).map(({ name }) => name),
      ...probes.map(({ name }) => `least_${name}`),
    ],
    inputs: times(3, () => times(below(24), () => [JSON.parse(constant()), JSON.parse(constant())])),
  };
}
