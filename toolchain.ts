// `ahc-policy/toolchain`: what the commands for authors do, as functions that print nothing and write no file.

export type { SolverOptions } from "./analysis/index.js";
export { type Diff, type Difference, diff } from "./toolchain/diff/index.js";
export { type CompiledManifest, openManifest } from "./toolchain/manifest.js";
export { type ValidateOptions, type Validation, validate } from "./toolchain/validate.js";
