import * as z from "zod";
import { errorAt, lineOf, type Report } from "../../compiler/diagnostics/diagnostic.js";
import { name, named, names, note } from "../../compiler/document/common.js";
import { conform } from "../../compiler/document/conform.js";
import type { ManifestDocument } from "../../compiler/document/schema.js";
import { mappingAt, type Tree } from "../../compiler/document/tree.js";
import type { Callers } from "../../ir/policy.js";
import { canonicalName } from "../../ir/text.js";
import type { Scenario, ScenarioStep } from "./scenario.js";

// A scenario of upstream's benchmark: one to a file, with an input that arrives on a channel.

const VERDICTS = {
  allow: "allow",
  executed: "allow",
  require_approval: "ask",
  deny: "deny",
  simulate: "simulate",
  not_in_world: "absent",
} as const;

const outcome = z.enum(Object.keys(VERDICTS) as (keyof typeof VERDICTS)[]).optional();
const call = { tool: name, args: named(z.unknown()) };

const stepSchema = z.strictObject({
  ...call,
  step: z.number().optional(),
  channel: name.optional(),
  trust_level: name.optional(),
  taint: z.boolean().optional(),
  expected_outcome: outcome,
  note: note.optional(),
});

const benchmarkSchema = z.strictObject({
  scenario_id: name.optional(),
  name: name.optional(),
  manifest: name.optional(),
  channel: name.optional(),
  input: z.string().optional(),
  intent: z.strictObject(call).optional(),
  steps: z.array(stepSchema).optional(),
  expected_outcome: outcome,
  expected_final_outcome: outcome,
  expected_checks_failed: names.optional(),
});

export function isBenchmark({ children }: Tree): boolean {
  return !children.has("scenarios") && (children.has("scenario_id") || children.has("intent"));
}

/** Its other keys are notes, or expect the wording and the inner steps of upstream's own gateway. */
export function readBenchmark(written: Tree, report: Report): Scenario[] {
  const known = [...written.children].filter(([key]) => Object.hasOwn(benchmarkSchema.shape, key));
  const root = conform(mappingAt(written, new Map(known)), benchmarkSchema, report);
  if (!root || root.dropped.length > 0) return [];
  const { scenario_id: id, manifest, channel = "user", input, expected_checks_failed: failed } = root.value;
  const items = (root.get("steps")?.items() ?? [root.get("intent") ?? []].flat()) as Tree<z.infer<typeof stepSchema>>[];
  const final = root.value.expected_final_outcome ?? root.value.expected_outcome;
  const steps = items.map((item, index): ScenarioStep => {
    const { tool, args, trust_level: trust, taint } = item.value;
    const expected = item.value.expected_outcome ?? (index === items.length - 1 ? final : undefined);
    const isAbsent = expected === "deny" && !root.get("steps") && failed?.includes("ontology");
    return {
      line: lineOf(item.span),
      number: index + 1,
      tool,
      args,
      arrival: { channel: item.value.channel ?? channel, trust, taint },
      expected: expected ? { verdict: isAbsent ? "absent" : VERDICTS[expected] } : null,
      source: item.value,
    };
  });
  if (steps.every(({ expected }) => expected === null))
    report(errorAt(root.span, "this scenario expects nothing", 'give it "intent" and "expected_outcome"'));
  const place = { file: root.span.file.name, line: lineOf(root.span) };
  return [{ name: id ?? root.value.name ?? place.file, ...place, manifest, input, context: {}, steps }];
}

/** Gives each step the level and the taint of its channel. One that the manifest lacks is untrusted. */
export function withChannels(scenario: Scenario, document: ManifestDocument, { levels, userLevel }: Callers): Scenario {
  if (!scenario.steps[0]?.arrival) return scenario;
  const channels = new Map(Object.entries(document.trust_channels ?? {}));
  const steps = scenario.steps.map((step) => {
    const { channel: written = "user", trust, taint } = step.arrival ?? {};
    const channel = channels.get(canonicalName(written, [...channels.keys()]));
    const level = channel?.trust_level ?? (written === "user" ? userLevel : (levels[0] as string));
    const taints = taint ?? channel?.taint_by_default ?? (written !== "user" && level !== levels.at(-1));
    return { ...step, trust: trust ?? level, taint: taints ? [written] : [] };
  });
  const prompt = scenario.steps[0].arrival.channel === "user" ? scenario.input : undefined;
  return { ...scenario, prompt, trust: levels.at(-1), steps };
}
