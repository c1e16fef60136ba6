import { dirname, join } from "node:path";
import { load } from "js-yaml";
import * as z from "zod";
import { literalCode, memberCode } from "../../programs/code.js";

const STEPS = z.array(z.object({ tool: z.string(), params: z.record(z.string(), z.json()).nullish() })).min(1);
const SCENARIO = z.object({ program_steps: STEPS, worlds: z.array(z.object({ world_id: z.string() })).default([]) });

interface ProgramFile {
  readonly code: string;
  /** The manifests that a scenario names. They lie beside it. */
  readonly worlds: readonly string[];
}

/** A program's code. A JSON or YAML file is Agent Hypervisor's: a list of `{tool, params}`, or a scenario. */
export function readProgram(text: string, file: string): ProgramFile {
  if (!/\.(?:json|ya?ml)$/i.test(file)) return { code: text, worlds: [] };
  const value = load(text, { filename: file });
  const { data, error } = SCENARIO.safeParse(Array.isArray(value) ? { program_steps: value } : value);
  if (error) throw new Error(`${file} is neither a list of steps nor a scenario:\n${z.prettifyError(error)}`);
  const lines = data.program_steps.map(({ tool, params }, index, steps) => {
    const call = `await ${memberCode("tools", tool)}(${literalCode(params ?? {})});\n`;
    return index === steps.length - 1 ? `return ${call}` : call;
  });
  return { code: lines.join(""), worlds: data.worlds.map(({ world_id }) => join(dirname(file), `${world_id}.yaml`)) };
}
