import type { Engine } from "../ir/engine.js";
import type { Policy } from "../ir/policy.js";
import type { Backend, Files } from "./backend.js";
import type { BackendName, EngineName } from "./names.js";

/** Each backend, and its Wasm, is loaded only when chosen. */
const LOADERS: Record<BackendName, () => Promise<{ backend: Backend }>> = {
  typescript: () => import("./typescript/index.js"),
  rego: () => import("./rego/index.js"),
  cedar: () => import("./cedar/index.js"),
  datalog: () => import("./datalog/index.js"),
};

export async function loadBackend(name: BackendName): Promise<Backend> {
  if (!Object.hasOwn(LOADERS, name)) {
    throw new Error(`There is no backend "${name}". Choose one of: ${Object.keys(LOADERS).join(", ")}.`);
  }
  return (await LOADERS[name]()).backend;
}

export async function loadEngine(policy: Policy, name: EngineName = "typescript", files?: Files): Promise<Engine> {
  if (name === "reference") return (await import("../ir/reference.js")).referenceEngine(policy);
  return (await loadBackend(name)).load(policy, files);
}
