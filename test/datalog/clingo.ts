import { createRequire } from "node:module";
import type { ClingoError, ClingoResult, init } from "clingo-wasm";
import { emitProgram } from "../../backends/datalog/emit.js";
import { parseProgram } from "../../backends/datalog/engine/parser.js";
import type { Row } from "../../backends/datalog/engine/table.js";
import type { HostRelation, Value, Views } from "../../backends/datalog/engine/view.js";
import { outcomeToDecision } from "../../backends/datalog/load.js";
import { VIEWS } from "../../backends/datalog/views.js";
import type { Decision } from "../../ir/decision.js";
import type { Policy } from "../../ir/policy.js";
import { constantsOf, programToClingo, Symbols } from "./clingo-text.js";

/** A row of a relation in one query. */
interface Fact {
  readonly relation: string;
  readonly query: number;
  readonly row: Row;
}

type Solver = (text: string) => ClingoResult | ClingoError;

const DECIDED = "decided(G, V, R, A, N, M, P) :- decision(G), outcome(G, V, R, A, N, M, P).";

let loading: Promise<Solver> | undefined;

/** What clingo makes of the policy's Datalog program, or of `program` in its place. */
export async function clingoDecides(policy: Policy, request: unknown, program?: string): Promise<Decision> {
  return (await clingoDecidesAll(policy, [request], program))[0] as Decision;
}

/** Much quicker than one request at a time. Throws unless the program has exactly one decision for each. */
export async function clingoDecidesAll(
  policy: Policy,
  requests: readonly unknown[],
  program = emitProgram(policy),
): Promise<Decision[]> {
  const answers = await clingoRows(`${program}\n${DECIDED}`, VIEWS, requests, ["decided"]);
  return answers.map((relations, query) => {
    const rows = relations.get("decided") as Row[];
    if (rows.length !== 1) throw new Error(`clingo found ${rows.length} decisions for request ${query + 1}.`);
    return outcomeToDecision(rows[0] as Row);
  });
}

/**
 * For each input, the rows of the `shown` relations as clingo derives them. Our engine evaluates nothing here: clingo
 * says which rows of the views it needs, is given them as facts, and runs again until it needs no more.
 */
export async function clingoRows(
  text: string,
  views: Views,
  inputs: readonly unknown[],
  shown: readonly string[],
): Promise<Map<string, Row[]>[]> {
  const program = parseProgram(text);
  const values = new Set(constantsOf(program));
  const supplied = new Set(program.declarations.filter(({ kind }) => kind === "input").map(({ relation }) => relation));
  const arities = new Map(program.rules.map(({ head }) => [head.relation, head.terms.length]));
  const frame = [
    `query(0..${inputs.length - 1}). #show.`,
    ...shown.map((name) => `#show r_${name}/${(arities.get(name) ?? 0) + 1}.`),
    ...program.declarations.map(({ relation, modes }) => {
      const columns = ["Q", ...[...modes.replaceAll("-", "")].map((_, column) => `X${column}`)].join(",");
      return `#show need_${relation}(${columns}) : need_${relation}(${columns}), not asked_${relation}(${columns}).`;
    }),
  ];

  for (const facts: Fact[] = []; ; ) {
    const symbols = new Symbols(values);
    const lines = [...frame, programToClingo(program, symbols), ...facts.map((fact) => factToText(fact, symbols))];
    const model = (await solve(lines.join("\n"))).map((atom) => textToFact(atom, symbols));
    const needs = model.filter(({ relation }) => relation.startsWith("need_"));
    if (needs.length === 0) {
      const answers = inputs.map(() => new Map(shown.map((name): [string, Row[]] => [name, []])));
      for (const { relation, query, row } of model) answers[query]?.get(relation.slice("r_".length))?.push(row);
      return answers;
    }
    for (const { relation, query, row: given } of needs) {
      const name = relation.slice("need_".length);
      facts.push({ relation: `asked_${name}`, query, row: given });
      for (const row of supplied.has(name) ? rowsOfView(views.get(name) as HostRelation, given, inputs[query]) : []) {
        facts.push({ relation: `r_${name}`, query, row });
        values.add(row.at(-1));
      }
    }
  }
}

function rowsOfView({ kind, run, prepare, readsQuery }: HostRelation, given: Row, input: unknown): Row[] {
  const prepared = prepare ? given.with(-1, prepare(given.at(-1) as never)) : given;
  const result = run(...((readsQuery ? [input, ...prepared] : prepared) as never[]));
  if (kind === "test") return result ? [given] : [];
  return Array.from(kind === "function" ? [result] : (result as Value[]), (value) => [...given, value ?? null]);
}

function factToText({ relation, query, row }: Fact, symbols: Symbols): string {
  return `${relation}(${[query, ...row.map((value) => symbols.symbol(value))].join(",")}).`;
}

function textToFact(atom: string, symbols: Symbols): Fact {
  const start = atom.indexOf("(");
  const [query, ...terms] = atom.slice(start + 1, -1).split(",");
  return { relation: atom.slice(0, start), query: Number(query), row: terms.map((term) => symbols.value(term)) };
}

async function loadSolver(): Promise<Solver> {
  const clingo: { init: typeof init } = createRequire(import.meta.url)("clingo-wasm");
  let bytes = new Uint8Array().values();
  // A program passed as a string goes on the Wasm stack, which a megabyte overflows. The module's own stdin has no limit.
  // The threaded build, which it would choose on Node 21 and later, is missing from the package.
  const options = { stdin: () => bytes.next().value ?? null, singleThreaded: true };
  const run = await clingo.init(options as Parameters<typeof init>[0]);
  return (text) => {
    bytes = new TextEncoder().encode(text).values();
    return run("", 2, ["--warn=none", "/dev/stdin"]);
  };
}

/** The one model that a stratified program has. */
async function solve(text: string): Promise<string[]> {
  loading ??= loadSolver();
  const result = (await loading)(text);
  if (result.Result === "ERROR") {
    // It may have stopped anywhere, so the next program gets a new instance.
    loading = undefined;
    throw new Error(`clingo refused the program: ${result.Error}`);
  }
  const [model, ...others] = result.Call[0]?.Witnesses ?? [];
  if (!model || others.length > 0) throw new Error(`clingo found ${model ? "several models" : "no model"}.`);
  return model.Value;
}
