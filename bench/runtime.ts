import { loadEngine } from "../backends/index.js";
import { compile } from "../compiler/index.js";
import { createRuntime, type Runtime, type RuntimeOptions } from "../runtime/index.js";

export async function runtimeFor(manifest: string, options: Partial<RuntimeOptions> = {}): Promise<Runtime> {
  const policy = compile(manifest);
  return createRuntime({ policy, engine: await loadEngine(policy), ...options });
}
