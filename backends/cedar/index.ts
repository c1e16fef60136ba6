import type { Engine } from "../../ir/engine.js";
import type { Policy } from "../../ir/policy.js";
import type { Backend, DerivedFact, Files } from "../backend.js";
import { abbreviator } from "./attributes.js";
import { cedarEngine } from "./engine.js";
import { startCedar, syntaxErrors } from "./instance.js";
import { deriveForCedar } from "./native.js";
import { slicedStage } from "./outcome.js";
import { PolicyWriter } from "./policies.js";
import { schemaText } from "./schema.js";
import { screenOf } from "./screen.js";
import { sliceProgram } from "./slices.js";

const PROGRAM_FILE = "policy.cedar";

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
    const writer = new PolicyWriter(deriveForCedar(policy));
    return { [PROGRAM_FILE]: writer.program(), "policy.cedarschema": schemaText(writer) };
  },

  async load(policy: Policy, files?: Files): Promise<Engine> {
    startCedar();
    const derivation = deriveForCedar(policy);
    const file = files?.[PROGRAM_FILE];
    const program = file === undefined ? file : new TextDecoder().decode(Buffer.from(file));
    // Parsing a large program whole is slow, and needless for one that is as it was built.
    if (program === undefined || program === new PolicyWriter(derivation).program()) {
      const writer = new PolicyWriter(derivation, { inBuckets: true });
      const abbreviated = abbreviator();
      return cedarEngine(derivation, (action) => screenOf(writer.usesOf(action), abbreviated));
    }
    checkSyntax(program);
    const policiesOf = sliceProgram(program);
    return cedarEngine(derivation, (action) =>
      slicedStage(policiesOf(action.uid), [...policy.entry, ...action.guards]),
    );
  },

  derivedFacts(policy: Policy): readonly DerivedFact[] {
    return [...deriveForCedar(policy).facts.values()];
  },
};
