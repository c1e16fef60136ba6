import type { Engine } from "../../ir/engine.js";
import type { Policy } from "../../ir/policy.js";
import { type Backend, type Files, textOf } from "../backend.js";
import { derivedFacts } from "./derived.js";
import { emitProgram } from "./emit.js";
import { loadProgram } from "./load.js";

const PROGRAM_FILE = "policy.dl";

export const backend: Backend = {
  programFile: PROGRAM_FILE,
  emit: emitProgram,
  derivedFacts,

  async build(policy: Policy): Promise<Files> {
    return { [PROGRAM_FILE]: emitProgram(policy) };
  },

  async load(policy: Policy, files?: Files): Promise<Engine> {
    return loadProgram(textOf(files, PROGRAM_FILE) ?? emitProgram(policy));
  },
};
