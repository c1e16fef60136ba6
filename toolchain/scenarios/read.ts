import { MOMENT_HINT, parseMoment } from "../../compiler/check/time.js";
import {
  type Diagnostic,
  errorAt,
  inReadingOrder,
  isError,
  lineOf,
  type Report,
} from "../../compiler/diagnostics/diagnostic.js";
import { conform } from "../../compiler/document/conform.js";
import type { Tree } from "../../compiler/document/tree.js";
import { parseYaml } from "../../compiler/read/yaml.js";
import { type Dict, isDict } from "../../ir/data.js";
import type { Spent } from "../../runtime/call.js";
import { readSpent } from "../../runtime/cost/spent.js";
import { MAX_SECONDS, TRACE_CHANNEL } from "../inputs/index.js";
import { isBenchmark, readBenchmark } from "./benchmark.js";
import type { Scenario, ScenarioStep } from "./scenario.js";
import { call, type ScenarioDocument, type StepDocument, scenariosSchema } from "./schema.js";

export interface ScenarioFile {
  /** Empty if there is an error. */
  readonly scenarios: readonly Scenario[];
  readonly errors: readonly Diagnostic[];
}

function timeOf(node: Tree<StepDocument>, report: Report): number | undefined {
  const at = node.get("at");
  if (!at) return undefined;
  const seconds = typeof at.value === "number" ? at.value : parseMoment(at.value);
  if (seconds !== undefined && seconds >= 0 && seconds <= MAX_SECONDS) return seconds * 1000;
  report(errorAt(at.span, '"at" must be a date and time, or seconds since 1970', MOMENT_HINT));
  return undefined;
}

function spentOf(node: Tree<StepDocument>, report: Report): Spent | undefined {
  const spent = node.get("spent");
  try {
    return spent && readSpent(spent.value);
  } catch (error) {
    report(errorAt(node.at("spent").span, (error as Error).message));
    return undefined;
  }
}

function taintOf({ taint = [], tainted }: StepDocument): readonly string[] {
  return tainted && taint.length === 0 ? [TRACE_CHANNEL] : taint;
}

function toStep(node: Tree<StepDocument>, number: number, report: Report): ScenarioStep {
  const { name, tool = "", args, params, context, usage, output, error, data, depth, approved } = node.value;
  const { expect, reason, rule } = node.value;
  if (!node.get("tool")) report(errorAt(node.span, 'a call needs "tool"'));
  if (args && params) report(errorAt(node.at("params").keySpan, '"params" is another name for "args"', "keep one"));
  const call = { tool, args: args ?? params, context, usage, output, error, spent: spentOf(node, report), approved };
  const setting = { taint: taintOf(node.value), data, depth, at: timeOf(node, report) };
  const expected = [expect, reason, rule].some((part) => part !== undefined) ? { verdict: expect, reason, rule } : null;
  return { name: name?.toString(), line: lineOf(node.span), number, ...call, ...setting, expected, source: node.value };
}

const TURN_KEYS = ["user", "name", "description", "at"];

/** The calls, each with the turns of the user's that come before it. */
function callsOf(items: readonly Tree<StepDocument>[], depth: number, report: Report): ScenarioStep[] {
  const steps: ScenarioStep[] = [];
  let heard: string[] = [];
  let at: number | undefined;
  for (const [index, item] of items.entries()) {
    at = timeOf(item, report) ?? at;
    if (item.value.user === undefined) {
      steps.push({ ...toStep(item, index + 1, report), heard, at, depth: item.value.depth ?? depth });
      [heard, at] = [[], undefined];
      continue;
    }
    heard.push(item.value.user);
    for (const [key, { keySpan }] of item.entries()) {
      if (!TURN_KEYS.includes(key))
        report(errorAt(keySpan, `"${key}" does nothing beside "user"`, "move it into a step of its own"));
    }
  }
  return steps;
}

function stepsOf(node: Tree<ScenarioDocument>, report: Report): ScenarioStep[] {
  const written = node.get("steps");
  if (!written) {
    const step = toStep(node, 1, report);
    // Its context is the session's.
    return [{ ...step, name: undefined, context: undefined }];
  }
  for (const [key, { keySpan }] of node.entries()) {
    if (Object.hasOwn(call, key))
      report(errorAt(keySpan, `"${key}" does nothing beside "steps"`, "move it into a step"));
  }
  const { data = [], depth = 0 } = node.value;
  return callsOf(written.items(), depth, report).map((step, index) => {
    if (index > 0) return step;
    const [taint, at] = [[...taintOf(node.value), ...(step.taint ?? [])], timeOf(node, report)];
    return { ...step, taint, data: [...data, ...(step.data ?? [])], at: step.at ?? at };
  });
}

function toScenario(node: Tree<ScenarioDocument>, shared: Dict | undefined, report: Report): Scenario {
  const { name, prompt, actor, trust, context } = node.value;
  const steps = stepsOf(node, report);
  if (steps.every(({ expected }) => expected === null)) {
    report(errorAt(node.span, "this scenario expects nothing", 'give it an "expect", a "reason" or a "rule"'));
  }
  return {
    name: String(name ?? steps.at(-1)?.tool),
    file: node.span.file.name,
    line: lineOf(node.span),
    prompt,
    actor,
    trust,
    context: { ...shared, ...context },
    steps,
  };
}

/** Reads a file of scenarios in our form or upstream's, and finds all that is wrong with it. */
export function readScenarios(text: string, file: string): ScenarioFile {
  const errors: Diagnostic[] = [];
  const report: Report = (diagnostic) => {
    if (isError(diagnostic)) errors.push(diagnostic);
  };
  const written = parseYaml({ name: file, text }, report);
  const readList = (list: Tree): Scenario[] => {
    const root = isDict(list.value) ? conform(list, scenariosSchema, report) : null;
    const items = errors.length === 0 ? (root?.get("scenarios")?.items() ?? []) : [];
    return items.map((item) => toScenario(item, root?.value.context, report));
  };
  const scenarios = !written ? [] : isBenchmark(written) ? readBenchmark(written, report) : readList(written);
  if (written && errors.length === 0 && scenarios.length === 0) {
    report(errorAt(written.span, "this file has no scenario", 'list them under "scenarios"'));
  }
  return { scenarios: errors.length === 0 ? scenarios : [], errors: inReadingOrder(errors) };
}
