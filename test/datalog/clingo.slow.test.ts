import fc from "fast-check";
import { expect, test } from "vitest";
import { emitProgram } from "../../backends/datalog/emit.js";
import { Database } from "../../backends/datalog/engine/index.js";
import { loadProgram } from "../../backends/datalog/load.js";
import { sampleRequests } from "../../bench/sample-requests.js";
import { compileFile } from "../../compiler/index.js";
import { field, less, literal } from "../../ir/construct.js";
import { referenceEngine } from "../../ir/reference.js";
import { projectPath } from "../support/cli.js";
import { clingoDecides, clingoDecidesAll, clingoRows } from "./clingo.js";
import { ARGS, policyOf, randomPolicy, requests, tool } from "./random-policy.js";
import { GRAPH_VIEWS, randomProgram } from "./random-program.js";

const PROGRAMS = Number(process.env.DATALOG_PROGRAMS ?? 150);
const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();

test("the engine derives what clingo does from random programs", { timeout: PROGRAMS * 1000 }, async () => {
  let rowsCompared = 0;
  for (let seed = 0; seed < PROGRAMS; seed++) {
    const { text, shown, inputs } = randomProgram(seed);
    const database = new Database(text, GRAPH_VIEWS);
    for (const [query, expected] of (await clingoRows(text, GRAPH_VIEWS, inputs, shown)).entries()) {
      for (const [name, rows] of expected) {
        const context = `${name} of seed ${seed} on ${JSON.stringify(inputs[query])}:\n${text}\n`;
        expect(sorted(database.rows(name, inputs[query])), context).toEqual(sorted(rows));
        rowsCompared += rows.length;
      }
    }
  }
  expect(rowsCompared).toBeGreaterThan(PROGRAMS * 10);
});

test("clingo finds the reference's decision, and no other, in emitted programs", { timeout: 120_000 }, async () => {
  for (let seed = 0; seed < 8; seed++) {
    const policy = randomPolicy(seed);
    const sample = fc.sample(requests, { seed, numRuns: 25 });
    expect(await clingoDecidesAll(policy, sample), `seed ${seed}`).toEqual(sample.map(referenceEngine(policy).decide));
  }
});

test.each([
  ["support.yaml", 40],
  ["research.yaml", 40],
  ["packs/coding.yaml", 12],
])("clingo decides %s as the engine does", { timeout: 120_000 }, async (file, count) => {
  const policy = compileFile(projectPath(`manifests/${file}`));
  const sample = sampleRequests(policy, count);
  expect(await clingoDecidesAll(policy, sample)).toEqual(sample.map(loadProgram(emitProgram(policy)).decide));
});

test("clingo takes a program of more than a megabyte", { timeout: 60_000 }, async () => {
  const name = "p".repeat(2 ** 20);
  const [answer] = await clingoRows(`${name}(1). q(X) :- ${name}(X).`, new Map(), [null], ["q"]);
  expect(answer.get("q")).toEqual([[1]]);
});

test("clingo judges the text, with numbers that its own integers cannot hold", { timeout: 60_000 }, async () => {
  const policy = policyOf([tool("pay", [less(literal(2 ** 40 + 0.5), field(ARGS, "amount", "number"))])]);
  const request = { tool: "pay", args: { amount: 2 ** 40 + 0.75 } };
  const program = emitProgram(policy);
  expect((await clingoDecides(policy, request)).verdict).toBe("deny");
  expect((await clingoDecides(policy, request, program.replace(" < ", " > "))).verdict).toBe("allow");
  await expect(clingoDecides(policy, request, `${program}decision(0).`)).rejects.toThrow("2 decisions");
});
