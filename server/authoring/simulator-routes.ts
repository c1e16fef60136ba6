import { route } from "../route.js";
import { ON_DRAFT } from "./editor-routes.js";
import { withDraft } from "./inputs.js";
import * as schemas from "./schemas.js";
import { runJob } from "./workers.js";

export const SIMULATOR_ROUTES = [
  route({
    ...ON_DRAFT,
    operation: "outlineDraft",
    path: "/v1/draft/outline",
    summary: "List a manifest's tools with example arguments, and its callers, channels and profiles.",
    body: schemas.Draft,
    answer: schemas.Outline,
    run: async (service, input) => runJob("outline", await withDraft(service, input), input.leaving()),
  }),
  route({
    ...ON_DRAFT,
    operation: "simulateDraft",
    path: "/v1/draft/simulate",
    summary: "Play an episode in a throwaway session, and explain one of its steps.",
    body: schemas.Simulation,
    answer: schemas.Trial,
    run: async (service, input) => runJob("simulate", await withDraft(service, input), input.leaving()),
  }),
  route({
    ...ON_DRAFT,
    operation: "testDraft",
    path: "/v1/draft/scenarios",
    summary: "Run scenarios.",
    body: schemas.Scenarios,
    answer: schemas.ScenarioRun,
    run: async (service, input) => runJob("scenarios", await withDraft(service, input), input.leaving()),
  }),
  route({
    ...ON_DRAFT,
    operation: "tabulateDraft",
    path: "/v1/draft/matrix",
    summary: "Say what each action gets from each caller, clean and tainted by a channel.",
    body: schemas.MatrixRequest,
    answer: schemas.Matrix,
    run: async (service, input) => runJob("matrix", await withDraft(service, input), input.leaving()),
  }),
  route({
    ...ON_DRAFT,
    operation: "linkDraft",
    path: "/v1/draft/linking",
    summary: "Say which profile a session would get, and which tools that leaves.",
    body: schemas.Situation,
    answer: schemas.Linked,
    run: async (service, input) => runJob("link", await withDraft(service, input), input.leaving()),
  }),
];
