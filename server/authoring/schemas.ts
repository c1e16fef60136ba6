import * as z from "zod";
import type { Listed, UnreadableProgram } from "../../programs/registry/listing.js";
import type { Example } from "../../programs/registry/registry.js";
import type { Jobs } from "./jobs.js";
import type { JobResult } from "./workers.js";

const text = z.string();
const names = z.array(text);
const dict = z.record(text, z.unknown());
const dicts = z.array(dict);

// Bodies.

const draft = { text: text.nullish().describe("An edited manifest. By default, the file as it is saved.") };
export const Draft = z.strictObject(draft);
export const Cursor = z.strictObject({ text, offset: z.int().min(0) });
export const Edit = z.strictObject({ text, version: text.describe("That of the source which was edited.") });
export const Promotion = z.strictObject({ hash: text.describe("That of the shadow policy.") });
export const Simulation = z.strictObject({
  ...draft,
  episode: text.describe("As a line of `ahc simulate`. It is text, so that long numbers stay exact."),
  taint: names.nullish().describe("The channels that the session has read before its first step."),
  step: z.int().min(1).nullish().describe("The step to explain."),
});
export const Scenarios = z.strictObject({
  ...draft,
  scenarios: text.nullish().describe("By default, the NAME.scenarios.yaml beside the manifest."),
});
export const MatrixRequest = z.strictObject({ ...draft, profile: text.nullish(), channel: text });
export const Situation = z.strictObject({
  ...draft,
  actor: text.nullish(),
  trust: text.nullish(),
  context: dict.nullish(),
  taint: names.nullish(),
});
export const ProgramAct = z.strictObject({
  act: z.enum(["review", "accept", "reject"]),
  digest: text.describe("That of the program as it was read."),
  note: text.max(2000).nullish(),
  expires: z.iso.datetime().nullish(),
  credential: text.nullish().describe("An approver's, where the token is not one."),
});

// Answers.

type ShownProgram = Listed & { examples: readonly Example[]; obstacle?: string; reviewers: readonly string[] };

function resultOf<Name extends keyof Jobs>(_job: Name, shape: z.ZodRawShape): z.ZodType<JobResult<Name>> {
  return z.looseObject(shape) as z.ZodType as z.ZodType<JobResult<Name>>;
}

export const Source = z.object({
  file: text,
  text,
  version: text,
  editable: z.boolean().describe("By this token."),
  decides: z.boolean().describe("Whether agents call this server. If not, they read the file themselves."),
  live: text.describe("The hash of the policy in force."),
  shadow: z
    .object({
      hash: text,
      text: text.optional().describe("Absent for one from --shadow, which cannot be promoted here."),
      disagreements: z.array(z.object({ verdict: text, shadow: text, calls: z.int() })),
    })
    .optional(),
});

export const CheckedManifest = resultOf("check", { hash: text.optional(), diagnostics: dicts });
export const Completion = resultOf("complete", { from: z.int(), suggestions: dicts });
export const LineCoverage = resultOf("cover", { calls: z.int(), percent: z.number(), lines: dicts });
export const Diff = resultOf("diff", { same: z.boolean(), widened: dicts, narrowed: dicts, undecided: dicts });
export const Flips = resultOf("flips", { calls: z.int(), flipped: z.int(), opened: z.int(), flips: dicts });
export const Outline = resultOf("outline", { tools: dicts, levels: names, channels: names });
export const Trial = resultOf("simulate", { steps: dicts, spent: text, explanation: dict });
export const ScenarioRun = resultOf("scenarios", { files: names, errors: names, cases: dicts });
export const Matrix = resultOf("matrix", { callers: dicts, rows: dicts });
export const Linked = resultOf("link", { profile: text.optional(), entry: z.int().optional(), tools: names });
export const Verification = resultOf("verify", {
  intact: z.boolean(),
  records: z.int().optional(),
  problem: text.optional(),
});

export const Programs = z.object({
  programs: dicts as z.ZodType as z.ZodType<readonly (Listed | UnreadableProgram)[]>,
  editable: z.boolean(),
});
export const Program = z.looseObject({
  name: text,
  code: text,
  status: text,
  digest: text,
  examples: dicts,
  obstacle: text.optional().describe("Why it does not run by name."),
  reviewers: names.describe("The roles that must review it."),
}) as z.ZodType as z.ZodType<ShownProgram>;
export const Proposed = z.object({ sessions: z.int(), proposed: names });
export const Replays = z.object({ replays: dicts as z.ZodType as z.ZodType<JobResult<"replay">> });
