import * as z from "zod";
import type { Listed, UnreadableProgram } from "../../programs/registry/listing.js";
import type { Example } from "../../programs/registry/registry.js";
import { typed } from "../history-schemas.js";
import type { JobProgress, Jobs } from "./jobs.js";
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

function resultOf<Name extends keyof Jobs>(_job: Name, id: string, shape: z.ZodRawShape): z.ZodType<JobResult<Name>> {
  return typed<JobResult<Name>>(z.looseObject(shape), id);
}

export const Source = z
  .object({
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
  })
  .meta({ id: "Source" });

export const Checked = resultOf("check", "CheckedManifest", { hash: text.optional(), diagnostics: dicts });
export const Completion = resultOf("complete", "Completion", { from: z.int(), suggestions: dicts });
export const Coverage = resultOf("cover", "LineCoverage", { calls: z.int(), percent: z.number(), lines: dicts });
export const Diff = resultOf("diff", "Diff", { same: z.boolean(), widened: dicts, narrowed: dicts, undecided: dicts });
export const Flips = resultOf("flips", "Flips", { calls: z.int(), flipped: z.int(), opened: z.int(), flips: dicts });
export const Outline = resultOf("outline", "Outline", { tools: dicts, levels: names, channels: names });
export const Trial = resultOf("simulate", "Trial", { steps: dicts, spent: text, explanation: dict });
export const ScenarioRun = resultOf("scenarios", "ScenarioRun", { files: names, errors: names, cases: dicts });
export const Matrix = resultOf("matrix", "Matrix", { callers: dicts, rows: dicts });
export const Linked = resultOf("link", "Linked", { profile: text.optional(), entry: z.int().optional(), tools: names });
export const Verification = resultOf("verify", "Verification", {
  intact: z.boolean(),
  records: z.int().optional(),
  problem: text.optional(),
});

export const Programs = typed<{
  readonly programs: readonly (Listed | UnreadableProgram)[];
  readonly editable: boolean;
}>(z.object({ programs: dicts, editable: z.boolean() }), "Programs");
export const Program = typed<
  Listed & { readonly examples: readonly Example[]; readonly obstacle?: string; readonly reviewers: readonly string[] }
>(
  z.looseObject({
    name: text,
    code: text,
    status: text,
    digest: text,
    examples: dicts,
    obstacle: text.optional().describe("Why it does not run by name."),
    reviewers: names.describe("The roles that must review it."),
  }),
  "Program",
);
export const Proposed = z.object({ sessions: z.int(), proposed: names }).meta({ id: "Proposed" });
export const Replays = typed<{ readonly replays: JobResult<"replay"> }>(z.object({ replays: dicts }), "Replays");

/** The data of each event in the stream of a job that reports its progress. */
export type JobEvent<Name extends keyof Jobs> =
  { readonly progress: JobProgress } | { readonly result: JobResult<Name> } | { readonly error: string };
