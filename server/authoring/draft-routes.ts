import { route } from "../route.js";
import { recentEpisodes, withDraft } from "./inputs.js";
import * as schemas from "./schemas.js";
import { runJob } from "./workers.js";

const ON_DRAFT = { access: "viewer", errors: ["invalid_manifest"] } as const;

export const DRAFT_ROUTES = {
  "POST /v1/draft/check": route({
    ...ON_DRAFT,
    operation: "checkDraft",
    summary: "Find all that is wrong with a manifest's text.",
    body: schemas.Draft,
    answer: schemas.CheckedManifest,
    run: async (service, input) => runJob("check", await withDraft(service, input), input.leaving()),
  }),
  "POST /v1/draft/complete": route({
    ...ON_DRAFT,
    operation: "completeDraft",
    summary: "Suggest what may be written at an offset.",
    body: schemas.Cursor,
    answer: schemas.Completion,
    run: async (service, input) => runJob("complete", await withDraft(service, input), input.leaving()),
  }),
  "POST /v1/draft/coverage": route({
    ...ON_DRAFT,
    operation: "coverDraft",
    summary: "Say which lines the latest recorded sessions exercise.",
    body: schemas.Draft,
    answer: schemas.LineCoverage,
    async run(service, input) {
      const { draft } = await withDraft(service, input);
      return runJob("cover", { draft, episodes: await recentEpisodes(service) }, input.leaving());
    },
  }),
  "POST /v1/draft/diff": route({
    ...ON_DRAFT,
    operation: "diffDraft",
    summary: "Prove what the text widens and narrows, against the policy in force.",
    body: schemas.Draft,
    answer: schemas.Diff,
    async run(service, input) {
      const { draft } = await withDraft(service, input);
      return runJob("diff", { live: await service.manifest(), draft }, input.leaving());
    },
  }),
  "POST /v1/draft/flips": route({
    ...ON_DRAFT,
    operation: "flipDraft",
    summary: "Find the calls of the latest recorded sessions that would get another verdict.",
    body: schemas.Draft,
    answer: schemas.Flips,
    async run(service, input) {
      const [{ draft }, live] = [await withDraft(service, input), await service.manifest()];
      return runJob("flips", { live, draft, episodes: await recentEpisodes(service) }, input.leaving());
    },
  }),
  "POST /v1/draft/outline": route({
    ...ON_DRAFT,
    operation: "outlineDraft",
    summary: "List a manifest's tools with example arguments, and its callers, channels and profiles.",
    body: schemas.Draft,
    answer: schemas.Outline,
    run: async (service, input) => runJob("outline", await withDraft(service, input), input.leaving()),
  }),
  "POST /v1/draft/simulate": route({
    ...ON_DRAFT,
    operation: "simulateDraft",
    summary: "Play an episode in a throwaway session, and explain one of its steps.",
    body: schemas.Simulation,
    answer: schemas.Trial,
    run: async (service, input) => runJob("simulate", await withDraft(service, input), input.leaving()),
  }),
  "POST /v1/draft/scenarios": route({
    ...ON_DRAFT,
    operation: "testDraft",
    summary: "Run scenarios.",
    body: schemas.Scenarios,
    answer: schemas.ScenarioRun,
    run: async (service, input) => runJob("scenarios", await withDraft(service, input), input.leaving()),
  }),
  "POST /v1/draft/matrix": route({
    ...ON_DRAFT,
    operation: "tabulateDraft",
    summary: "Say what each action gets from each caller, clean and tainted by a channel.",
    body: schemas.MatrixRequest,
    answer: schemas.Matrix,
    run: async (service, input) => runJob("matrix", await withDraft(service, input), input.leaving()),
  }),
  "POST /v1/draft/linking": route({
    ...ON_DRAFT,
    operation: "linkDraft",
    summary: "Say which profile a session would get, and which tools that leaves.",
    body: schemas.Situation,
    answer: schemas.Linked,
    run: async (service, input) => runJob("link", await withDraft(service, input), input.leaving()),
  }),
};
