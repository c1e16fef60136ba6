// `ahc-policy/toolchain`: what the commands for authors do, as functions that print nothing and write no file.

export type { SolverOptions } from "./analysis/index.js";
export { estimatePlan, type PlanEstimate } from "./toolchain/cost/estimate-plan.js";
export { type Plan, readPlan } from "./toolchain/cost/plan.js";
export { type Profile, readProfiles } from "./toolchain/cost/profiles.js";
export { coveragePage } from "./toolchain/coverage/html.js";
export { coverage } from "./toolchain/coverage/index.js";
export type { Coverage } from "./toolchain/coverage/report.js";
export { type Diff, type Difference, diff } from "./toolchain/diff/index.js";
export { type Described, draftFromDescription } from "./toolchain/draft/from-description.js";
export { draftFromEpisodes, type EpisodesDraft } from "./toolchain/draft/from-traces.js";
export { connect as connectModel } from "./toolchain/draft/models.js";
export { type Equivalence, equiv } from "./toolchain/equiv.js";
export { drawEpisode, type ExplainedStep, explainStep } from "./toolchain/explain/episode.js";
export { type Explanation, explain } from "./toolchain/explain/index.js";
export { draftManifest as draftFromTools, type ToolsDraft } from "./toolchain/init/draft.js";
export { codingManifest, starterManifest } from "./toolchain/init/starter.js";
export { type ListedTool, toToolList } from "./toolchain/init/tool-list.js";
export { type Episode, readEpisodes, toEpisode } from "./toolchain/inputs/index.js";
export { type CompiledManifest, openManifest } from "./toolchain/manifest.js";
export { type Proofs, prove } from "./toolchain/prove.js";
export { readScenarios, type Scenario } from "./toolchain/scenarios/index.js";
export type { TestCase } from "./toolchain/scenarios/report.js";
export { type StepDecision, simulate } from "./toolchain/simulate.js";
export { test } from "./toolchain/test.js";
export { type Tuning, tune } from "./toolchain/tune/index.js";
export { readTraces } from "./toolchain/tune/inputs.js";
export { type Validation, validate } from "./toolchain/validate.js";
