import fc from "fast-check";
import { field, has, is, literal, literalList, not, REQUEST, TRUE, variable } from "../../ir/construct.js";

// Policies built straight in the IR, so that every operator meets every other, whatever the compiler would lower.

export const ARGS = field(REQUEST, "args");
export const node = (op, operands, rest = {}) => ({ op, operands, ...rest });

const decision = (verdict, rule) => ({ verdict, reason: "RULE_MATCHED", action: "a", rule, message: `by ${rule}` });
export const guard = (when, rule, verdict = "deny") => ({ when, decision: decision(verdict, rule), gate: "rules" });

/** A tool whose guard number N, named `rN`, is the Nth condition. */
export function tool(name, conditions, glob = false) {
  const guards = conditions.map((when, index) => guard(when, `r${index}`));
  return { name, glob, routes: [], guards: [...guards, guard(TRUE, `end of ${name}`, "allow")] };
}

export function policyOf(tools, definitions = []) {
  const entry = [guard(not(node("wellFormed", [REQUEST])), "request")];
  return { name: "test", definitions, entry, tools, unknownTool: decision("deny", "unknown") };
}

const STRINGS = ["", "a", "A", "ab", "a/b", "\ufffd", "😀", 'q"\\\n%', "x@y.test", "https://y.test/a"];
const NUMBERS = [0, 1, -1, 2, 0.1, 100, 2 ** 53, 1e-7];
const NAMES = ["a", "b", "constructor", "__proto__"];

const scalar = fc.constantFrom(...STRINGS, ...NUMBERS, "\ud800", Number.NaN, 2 ** 60, -0, true, false, null);
const dictOf = (value) =>
  fc.array(fc.tuple(fc.constantFrom(...NAMES), value), { maxLength: 5 }).map(Object.fromEntries);
const data = fc.oneof({ weight: 2, arbitrary: scalar }, fc.array(scalar), dictOf(scalar), fc.array(dictOf(scalar)));
const edges = fc.array(fc.record({ from: fc.constantFrom(...STRINGS), to: fc.constantFrom(...STRINGS) }), {
  maxLength: 25,
});

export const requests = fc.oneof(
  {
    weight: 20,
    arbitrary: fc.record({
      tool: fc.constantFrom("t0", "t1", "t2", "t3", "t*", "tx", "other"),
      args: fc.option(dictOf(data), { freq: 12 }),
      meta: edges,
    }),
  },
  data,
);

export function randomPolicy(seed) {
  const numbers = fc.sample(fc.noBias(fc.nat(1_000_000)), { seed, numRuns: 3000 });
  let next = 0;
  const below = (limit) => numbers[next++ % numbers.length] % limit;
  const pick = (items) => items[below(items.length)];
  const definitions = [];
  const scalarType = () => pick(["string", "string", "number", "bool"]);
  const sampleOf = (type) => pick({ string: STRINGS, number: NUMBERS, bool: [true, false] }[type]);
  const some = (make) => Array.from({ length: below(4) }, make);

  function expression(type, depth, scope) {
    const of = (wanted) => expression(wanted, depth - 1, scope);
    const two = (op, wanted) => node(op, [of(wanted), of(wanted)]);
    const same = (other) => JSON.stringify(other.type) === JSON.stringify(type);
    const visible = scope.filter(same);
    if (visible.length > 0 && below(3)) return pick(visible);
    if (type === "data") return depth > 0 && !below(3) ? field(of("data"), pick(NAMES)) : field(ARGS, pick(NAMES));
    const named = definitions.filter(same);
    if (named.length > 0 && !below(4)) return node("definition", [], { name: pick(named).name, type });
    if (depth <= 0 || !below(type === "bool" ? 12 : 2) || type.list === "data") {
      if (type.list === "data" || below(3)) return field(below(4) ? ARGS : of("data"), pick(NAMES), type, true);
      const values = () => Array.from({ length: below(8) }, () => sampleOf(type.list));
      return type.list ? literalList(values(), type.list) : literal(sampleOf(type));
    }
    if (!below(7)) return node("if", [of("bool"), of(type), of(type)]);
    const quantifier = () => {
      const item = variable(`x${scope.length}`, pick(["data", scalarType()]));
      const operands = [of({ list: item.type }), expression("bool", depth - 1, [...scope, item])];
      return node(pick(["all", "exists"]), operands, { variable: item.name });
    };
    const item = scalarType();
    const shape = { as: pick(["email", "url"]) };
    const makers = {
      bool: [
        quantifier,
        quantifier,
        quantifier,
        () => two(pick(["and", "or"]), "bool"),
        () =>
          node(
            pick(["and", "or"]),
            some(() => of("bool")),
          ),
        () => node("not", [of("bool")]),
        () => has(of("data")),
        () => is(of("data"), pick(["string", "number", "int", "bool", "list", "dict"])),
        () => node(pick(["filled", "mayHoldLink"]), [of("data")]),
        () => node("closed", [pick([ARGS, of("data")])], { keys: some(() => pick(NAMES)) }),
        () => two("equals", item),
        () => two("sameList", { list: item }),
        () => two(pick(["less", "atMost"]), "number"),
        () => node("in", [of(item), of({ list: item })]),
        () => two(pick(["startsWith", "endsWith", "contains"]), "string"),
        () => node(pick(["matches", "glob"]), [of("string")], { pattern: pick(["a*", "^a.", "a/.*"]) }),
        () => node("parses", [of("data")], { shape: pick([shape, { items: shape }]) }),
        () => node("reaches", [field(REQUEST, "meta", { list: "data" }, true), of("string")], { to: pick(STRINGS) }),
      ],
      number: [
        () => two(pick(["add", "subtract", "multiply"]), "number"),
        () => node("size", [of({ list: item })]),
        () => node("length", [of("string")]),
      ],
      string: [
        () => node("lowerAscii", [of("string")]),
        () => node("canonical", [of("string")], { names: ["AB", "a"] }),
        () => field(node("parse", [of("data")], { shape, type: "data" }), "text", "string", true),
      ],
    }[type] ?? [
      () => two("concat", type),
      () =>
        node(
          "list",
          some(() => of(type.list)),
          { type },
        ),
      () => (type.list === "string" ? node("strings", [pick([ARGS, of("data")])]) : of(type)),
    ];
    return pick(makers)();
  }

  for (let index = 0; index < 4; index++) {
    const type = pick(["bool", scalarType(), { list: scalarType() }]);
    definitions.push({ name: `d${index}`, type, value: expression(type, 2, []) });
  }
  const conditions = () => [0, 1].map(() => expression("bool", 2 + below(3), []));
  const tools = ["t0", "t1", "t2", "t3"].map((name) => tool(name, conditions()));
  return policyOf([...tools, tool("tx*", conditions(), true), tool("t*", conditions(), true)], definitions);
}
