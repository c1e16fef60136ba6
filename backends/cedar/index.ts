import type { Engine } from "../../ir/engine.js";
import type { Policy } from "../../ir/policy.js";
import { type Backend, type DerivedFact, type Files, textOf } from "../backend.js";
import { builtDerivation, derivedFile } from "../derived.js";
import { cedarEngine } from "./engine.js";
import { startCedar, syntaxErrors } from "./instance.js";
import { deriveForCedar } from "./native.js";
import { PolicyWriter } from "./policies.js";
import { schemaText } from "./schema.js";

const PROGRAM_FILE = "policy.cedar";

/** Every program that 0.1.0 built reads this. A manifest's text cannot stand so, as its quotes are escaped. */
const NUMBERED_FACT = /^when \{ !context\["derived\.wellFormed_1:bool"\]/m;

function checkSyntax(program: string): void {
  const [error] = syntaxErrors(program);
  if (!error) return;
  const before = Buffer.from(program).subarray(0, error.sourceLocations?.[0]?.start ?? 0);
  throw new Error(`${PROGRAM_FILE}:${before.toString().split("\n").length}: ${error.message}`);
}

export const backend: Backend = {
  programFile: PROGRAM_FILE,

  emit(policy: Policy): string {
    return new PolicyWriter(deriveForCedar(policy)).program();
  },

  async build(policy: Policy): Promise<Files> {
    const derivation = deriveForCedar(policy);
    const writer = new PolicyWriter(derivation);
    return { [PROGRAM_FILE]: writer.program(), "policy.cedarschema": schemaText(writer), ...derivedFile(derivation) };
  },

  async load(policy: Policy, files?: Files): Promise<Engine> {
    startCedar();
    const derivation = deriveForCedar(policy);
    const emitted = new PolicyWriter(derivation).program();
    const program = textOf(files, PROGRAM_FILE) ?? emitted;
    // Parsing a large program whole is slow, and needless for one that is as it was built.
    if (program !== emitted) checkSyntax(program);
    const built = NUMBERED_FACT.test(program) ? deriveForCedar(policy, true) : builtDerivation(policy, files);
    return cedarEngine(built ?? derivation, program);
  },

  derivedFacts(policy: Policy): readonly DerivedFact[] {
    return [...deriveForCedar(policy).facts.values()];
  },
};
