import type { Dict } from "../../ir/data.js";
import { type Decision, ENGINE_ERROR, freezeDecision, VERDICTS } from "../../ir/decision.js";
import type { Engine } from "../../ir/engine.js";
import { getOrInsert } from "../../ir/maps.js";
import { definitionsOf, type Guard, type Tool } from "../../ir/policy.js";
import type { Request } from "../../ir/request.js";
import { toolFinder } from "../../ir/resolve.js";
import type { DerivedFact } from "../backend.js";
import type { DerivedPolicy } from "../derived.js";
import { compileFacts, type FactValues } from "../typescript/facts.js";
import { instantiate, type OpaInstance } from "./instance.js";
import type { ProgramData } from "./program.js";
import { type Readings, readingSharer, readingsOf } from "./reading.js";

/** What the program must be sent to decide a call of one tool. */
interface Needs extends Readings {
  readonly derived: readonly DerivedFact[];
}

export async function regoEngine(derivation: DerivedPolicy, wasm: Uint8Array, data: ProgramData): Promise<Engine> {
  const module = await WebAssembly.compile(wasm as BufferSource);
  // The module's constants must fit from the start, and are no larger than the module. The rest grows on demand.
  const pages = Math.ceil(wasm.length / 65_536) + 4;
  const decisions = new Map<string, Decision>();
  const needsOf = needsFinder(derivation);
  const valuesFor = compileFacts(derivation.facts.values(), derivation.original);
  // OPA leaves out the built-in functions that a program does not call, and their names.
  const hasRegex = Buffer.from(wasm).includes("opa_regex_match");
  let instance: OpaInstance | undefined = instantiate(module, pages, data, hasRegex);
  return {
    decide(request: unknown): Decision {
      try {
        const needs = needsOf((request as Partial<Request> | undefined)?.tool);
        const facts = needs.derived.length > 0 ? computeFacts(needs.derived, valuesFor(request)) : undefined;
        instance ??= instantiate(module, pages, data, hasRegex);
        const result = instance(request, facts, needs);
        return decisions.get(result) ?? (decisions.set(result, resultToDecision(result, data)).get(result) as Decision);
      } catch {
        // A throw leaks the instance's stack, until valid requests fail too.
        instance = undefined;
        return ENGINE_ERROR;
      }
    },
  };
}

/** Joins the program's verdict to the rest of its decision, as `data.ahc.decision` does. */
function resultToDecision(result: string, { decisions }: ProgramData): Decision {
  const outcome = JSON.parse(result)[0]?.result;
  const [verdict, name] = Array.isArray(outcome) ? outcome : [undefined, outcome];
  const decision = Object.hasOwn(decisions, name) && ({ verdict, ...decisions[name] } as Decision);
  return decision && VERDICTS.includes(decision.verdict) ? freezeDecision(decision) : ENGINE_ERROR;
}

/** A tool's needs are worked out at its first call. */
function needsFinder(derivation: DerivedPolicy): (name: unknown) => Needs {
  const { policy } = derivation;
  const findTool = toolFinder(policy);
  const definitions = definitionsOf(policy);
  const share = readingSharer();
  const needsOf = (guards: readonly Guard[]): Needs => {
    const { request, args, facts } = readingsOf(guards, definitions);
    return { request: share(request), args: share(args), facts: share(facts), derived: derivation.factsReadBy(guards) };
  };
  const known = new Map<Tool | undefined, Needs>();
  return (name) => {
    const tool = typeof name === "string" ? findTool(name) : undefined;
    return getOrInsert(known, tool, () => needsOf([...policy.entry, ...(tool?.guards ?? [])]));
  };
}

/** A fact that cannot be computed, or that JSON cannot order, is left out, and the guard that needs it denies. */
function computeFacts(derived: readonly DerivedFact[], compute: FactValues): Dict {
  const facts: Record<string, unknown> = {};
  for (const fact of derived) {
    const value = compute(fact.name);
    if (value !== undefined && !Number.isNaN(value)) facts[fact.name] = value;
  }
  return facts;
}
