import type { Engine } from "../../ir/engine.js";
import type { Policy } from "../../ir/policy.js";
import { printExpression } from "../../ir/print.js";
import { visit } from "../../ir/traverse.js";
import type { Backend, DerivedFact, Files } from "../backend.js";
import { emitProgram } from "./emit.js";
import { loadProgram } from "./load.js";

const PROGRAM_FILE = "policy.dl";

/** Parsed values. What the runtime answers, such as vouching, is part of the request. */
function derivedFacts({ definitions, entry, tools }: Policy): DerivedFact[] {
  const facts = new Map<string, DerivedFact>();
  const guards = [...entry, ...tools.flatMap((tool) => tool.guards)];
  for (const root of [...definitions.map(({ value }) => value), ...guards.map(({ when }) => when)]) {
    visit(root, (expression) => {
      if (expression.op !== "parse" && expression.op !== "parses") return;
      const name = printExpression(expression);
      facts.set(name + JSON.stringify(expression.shape), { name, expression });
    });
  }
  return [...facts.values()];
}

export const backend: Backend = {
  programFile: PROGRAM_FILE,
  emit: emitProgram,
  derivedFacts,

  async build(policy: Policy): Promise<Files> {
    return { [PROGRAM_FILE]: emitProgram(policy) };
  },

  async load(policy: Policy, files?: Files): Promise<Engine> {
    const program = files?.[PROGRAM_FILE] ?? emitProgram(policy);
    return loadProgram(typeof program === "string" ? program : new TextDecoder().decode(program));
  },
};
