export { readScenarios, type ScenarioFile } from "./read.js";
export { runScenario, type ScenarioResult } from "./run.js";
export { describeExpected, type Expectation, isAsExpected, type Scenario, type ScenarioStep } from "./scenario.js";
