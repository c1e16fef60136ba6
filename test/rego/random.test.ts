import fc from "fast-check";
import { test } from "vitest";
import { field, literal, literalList, variable } from "../../ir/construct.js";
import { arg, expectAgreement, node, policyOf, tool } from "./support.js";

const SEED = Number(process.env.AHC_SEED ?? 1);
const TEXTS = ["", "a", "A", "ab", "a/b", "/a", "/a/b", "b/.a", "é", "😀", "a\0b", "a\nb", '"\\', "K", "\u212a", "k"];
const NUMBERS = [0, 1, -1, 2, 0.1, 0.3, 0.1 + 0.2, 100, 1e-7, 5e-324, 2 ** 53, -(2 ** 53), 2 ** 31, 1234.5];
const NAMES = ["p", "q", "__proto__", "in"];
const KINDS = ["string", "number", "int", "bool", "list", "dict"];
const GLOBS = ["*", "**", "/a/**", "**/b", "a*", "*/*", "/**", "**/", "ab", "**/.*"];
const PATTERNS = ["^a", "b$", "^.$", "(?i)k", "\\pL", "^$", "a.b", "\\B", "(?<n>a)|\0"];

/** Typed expressions over every operator, nested at random. */
function expressions(pick, withDerived, definitions) {
  const several = (make, counts = [0, 1, 2, 3]) => Array.from({ length: pick(counts) }, make);
  const constant = { string: () => pick(TEXTS), number: () => pick(NUMBERS), bool: () => pick([true, false]) };
  const make = (type, depth, scope) => {
    const of = (inner, innerScope = scope) => make(inner, depth - 1, innerScope);
    const same = (other) => JSON.stringify(other.type) === JSON.stringify(type);
    const named = [...scope, ...scope, ...definitions].filter(same).map((found) => () => found);
    const scalar = () => pick(["string", "string", "number", "bool"]);
    const pair = (op, inner) => node(op, [of(inner), of(inner)]);
    const read = () => (type.list && type.list !== "data" ? arg(`${type.list}s`, type) : arg(pick(NAMES), type));
    const leaves = [read, read, ...named];
    if (constant[type]) leaves.push(() => literal(constant[type]()));
    if (constant[type.list]) leaves.push(() => literalList(several(constant[type.list], [0, 2, 12]), type.list));
    if (depth <= 0) return pick(leaves)();
    const options = [() => pick(leaves)(), () => node("if", [of("bool"), of(type), of(type)])];
    if (type.list) {
      options.push(
        () => pair("concat", type),
        () =>
          node(
            "list",
            several(() => of(type.list), [1, 2]),
            { type },
          ),
      );
    } else options.push(() => field(make("data", 0, scope), pick(NAMES), type, true));
    if (type === "string") {
      options.push(() => node("canonical", [of("string")], { names: ["AB", "ab", "k", "É"] }));
      if (withDerived) options.push(() => node("lowerAscii", [of("string")]));
    }
    if (type === "number") {
      options.push(
        () => node("size", [of({ list: pick(["data", "string"]) })]),
        () => node("length", [of("string")]),
      );
      if (withDerived) options.push(() => pair(pick(["add", "subtract", "multiply"]), "number"));
    }
    if (type === "bool") {
      const junction = () =>
        node(
          pick(["and", "or"]),
          several(() => of("bool"), [2, 3]),
        );
      const quantifier = () => {
        const bound = variable(`v${scope.length}`, pick(["data", "string", "number"]));
        const operands = [of({ list: bound.type }), of("bool", [...scope, bound])];
        return node(pick(["all", "exists"]), operands, { variable: bound.name });
      };
      options.push(
        ...[junction, junction, junction, quantifier, quantifier, quantifier],
        () => node("not", [of("bool")]),
        () => node(pick(["has", "filled"]), [of("data")]),
        () => node("is", [of("data")], { kind: pick(KINDS) }),
        () => node("closed", [of("data")], { keys: several(() => pick(NAMES), [0, 2, 9]) }),
        () => pair("equals", scalar()),
        () => pair("sameList", { list: scalar() }),
        () => pair(pick(["less", "atMost"]), "number"),
        () => ((item) => node("in", [of(item), of({ list: item })]))(scalar()),
        () => pair(pick(["startsWith", "endsWith", "contains"]), "string"),
        () => node("glob", [of("string")], { pattern: pick(GLOBS) }),
        () => node("matches", [of("string")], { pattern: pick(PATTERNS) }),
      );
      if (withDerived) options.push(() => node("in", [of("string"), node("strings", [of("data")])]));
    }
    return pick(options)();
  };
  return (type, depth) => make(type, depth, []);
}

test.each([false, true])("random conditions decide as in the reference (derived facts: %s)", async (withDerived) => {
  const draws = fc.sample(fc.noBias(fc.nat()), { seed: SEED, numRuns: 100_000 });
  let drawn = 0;
  const pick = (options) => options[draws[drawn++ % draws.length] % options.length];
  const several = (make) => Array.from({ length: pick([0, 1, 2, 3]) }, make);
  const dict = (depth) => Object.fromEntries([...several(() => 0), 0].map(() => [pick(NAMES), value(depth - 1)]));
  const value = (depth) => {
    const scalars = [() => pick(TEXTS), () => pick(NUMBERS), () => pick([null, true, false, 1e21, 1e20, {}])];
    return pick(depth > 0 ? [...scalars, () => several(() => value(depth - 1)), () => dict(depth)] : scalars)();
  };

  const references = [];
  const make = expressions(pick, withDerived, references);
  const definitions = ["bool", "string", "number", "data", { list: "string" }, "bool"].map((type, index) => {
    const definition = { name: `d${index}`, value: make(type, 2) };
    references.push(node("definition", [], { name: definition.name, type }));
    return definition;
  });
  const tools = Array.from({ length: 200 }, (_, index) => tool(`t${index}`, [make("bool", pick([1, 2, 3, 4]))]));
  const lists = () => ({
    strings: several(() => pick(TEXTS)),
    numbers: several(() => pick(NUMBERS)),
    bools: several(() => pick([true, false])),
  });
  const requests = tools.flatMap(({ name }) => [
    { tool: name },
    ...Array.from({ length: 15 }, () => ({ tool: name, args: { ...dict(3), ...dict(3), ...lists() } })),
  ]);
  await expectAgreement(policyOf(tools, definitions), requests);
});
