// `ahc-policy/runtime`: all that running a built policy needs, and no compiler.
export { loadBuilt } from "./backends/built.js";
export { loadEngine } from "./backends/index.js";
export type { BackendName, EngineName } from "./backends/names.js";
export type { Decision, Reason, Verdict } from "./ir/decision.js";
export type { Engine } from "./ir/engine.js";
export type { Policy } from "./ir/policy.js";
export type { Request } from "./ir/request.js";
export { createRuntime } from "./programs/runtime.js";
export * from "./runtime/index.js";
