import fc from "fast-check";
import { expect, test } from "vitest";
import { Database } from "../../backends/datalog/engine/index.js";
import { DatalogError } from "../../backends/datalog/engine/syntax.js";
import { GRAPH_VIEWS, randomProgram } from "./random-program.js";

const values = (database, name, input) => database.rows(name, input).flat().sort();

test("recursion and negation, over facts and over the input of each query", () => {
  const database = new Database(
    `.input node(-)
     .input edge(+, -)
     start("a").
     reached(X) :- start(X).
     reached(Y) :- reached(X), edge(X, Y).
     lost(X) :- not reached(X), node(X).  % in any order`,
    GRAPH_VIEWS,
  );
  const edges = (...pairs) => pairs.map((pair) => [...pair]);
  expect(values(database, "lost", edges("ab", "ba", "cd", "db"))).toEqual(["c", "d"]);
  expect(values(database, "lost", edges("cd", "bc", "ab"))).toEqual([]);
});

test("min takes the least number, and fails where there is none", () => {
  const database = new Database(`
    price("a", 3). price("a", -0.5). price("a", "free"). price("b", null).
    best(P) :- price(Item, _), P = min N : price(Item, N).`);
  expect(database.rows("best")).toEqual([[-0.5]]);
});

test("a query runs only the rules of its key, up to the least that holds, and what is fixed runs once", () => {
  const calls = [];
  const views = new Map([
    ["key", { kind: "function", inputs: 0, readsQuery: true, run: (input) => input }],
    ["spy", { kind: "test", inputs: 1, run: (label) => calls.push(label) > 0 }],
  ]);
  const rules = [3, 1, 2].flatMap((rank) => [..."abc"].map((key) => `hit("${key}", ${rank}) :- spy("${key}${rank}").`));
  const text = `.input key(-) .input spy(+) .demand hit(+, -) ${rules.join(" ")}
    fixed :- spy("fixed").
    answer(N) :- fixed, key(K), N = min R : hit(K, R).`;
  const answer = new Database(text, views).first("answer");
  expect(["b", "c", "z"].map(answer)).toEqual([1, 1, undefined]);
  expect(calls).toEqual(["fixed", "b1", "c1"]);
});

test("a chain of 20,000 relations is checked", () => {
  const chain = Array.from({ length: 20_000 }, (_, index) => `p${index} :- p${index + 1}.`).join("\n");
  expect(() => new Database(`${chain}\np20000 :- not p0.`)).toThrow("20001:15: not stratified");
});

test.each([
  ["p(1)", '1:5: expected ":-" or ".", found the end'],
  ["p(1).\r\n  q(a).", '2:5: expected a value, found "a"'],
  ['p("a\n").', "1:3: this string is not closed"],
  ['p("\\x").', "1:3: this string is not written as JSON would write it"],
  ["p(1); q.", '1:5: unexpected character ";"'],
  ["p(X).", "1:1: unsafe rule: nothing binds X"],
  ["q(1). p(_) :- q(1).", "1:7: unsafe rule: nothing binds _"],
  ["q(1). p :- not q(Y).", "1:7: unsafe rule: nothing binds Y"],
  ["p(X) :- X < 1.", "1:1: unsafe rule: nothing binds X"],
  [".input edge(+, -)\np(Y) :- edge(X, Y).", "2:1: unsafe rule: nothing binds X"],
  ["p :- q.", "1:6: q has no rule and no declaration"],
  ["p(1). p(1, 2).", "1:7: p has 1 columns, not 2"],
  ["p :- not q. q :- p.", "1:10: not stratified: p depends on itself through not"],
  ["p(X) :- X = min Y : p(Y).", "1:21: not stratified: p depends on itself through min"],
  ["q(1). p(X) :- X = min Y : q(1).", "1:23: Y must stand exactly once in q"],
  [".demand p(+) p(X) :- p(X).", "1:22: p is derived on demand, so it cannot be recursive"],
  [".input edge(-, -)", "1:1: the host supplies no edge(-, -)"],
  [".input node(-) node(1).", "1:16: node is an input, so it can have no rules"],
  [".demand p .demand p", "1:11: p is declared twice"],
])("%j is refused", (text, message) => {
  expect(() => new Database(text, GRAPH_VIEWS)).toThrow(message);
});

test("any string or number that JSON can write is read back as it was", () => {
  const scalar = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.string(),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
  );
  const property = fc.property(scalar, (value) => {
    const text = JSON.stringify(value);
    expect(new Database(`p(${text}). q(X) :- p(X), X = ${text}.`).rows("q")).toEqual([[JSON.parse(text)]]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a damaged program either runs or is refused with a place in it", { timeout: 60_000 }, () => {
  const programs = Array.from({ length: 20 }, (_, seed) => randomProgram(seed));
  const pieces = [...'()[].,:%"\\\n_-+=<! X1e\0\ud800', "", ":-", "not ", "min ", ".input ", ".demand ", "p0"];
  const edit = fc.tuple(fc.nat(), fc.nat(4), fc.constantFrom(...pieces));
  const seen = { ran: 0, refused: 0 };
  const property = fc.property(fc.constantFrom(...programs), fc.array(edit, { maxLength: 3 }), (program, edits) => {
    let { text } = program;
    for (const [at, cut, piece] of edits) {
      text = text.slice(0, at % text.length) + piece + text.slice((at % text.length) + cut);
    }
    let database: Database;
    try {
      database = new Database(text, GRAPH_VIEWS);
    } catch (error) {
      expect(error).toBeInstanceOf(DatalogError);
      expect(error.line).toBeLessThanOrEqual(text.split("\n").length);
      seen.refused++;
      return;
    }
    for (const name of program.shown) {
      try {
        database.rows(name, program.inputs[0]);
      } catch (error) {
        expect(error.message).toMatch(/has no relation|cannot be listed/);
      }
    }
    seen.ran++;
  });
  fc.assert(property, { seed: 1, unbiased: true, numRuns: 3000 });
  expect(Math.min(seen.ran, seen.refused)).toBeGreaterThan(100);
});
