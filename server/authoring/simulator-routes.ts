import { route } from "../route.js";
import { ON_DRAFT } from "./editor-routes.js";
import * as schemas from "./schemas.js";
import type { Workshop } from "./workshop.js";

type Present<Body> = { [Key in keyof Body]: Exclude<Body[Key], null> };

/** A null field is absent. */
function present<Body extends object>(body: Body): Present<Body> {
  return Object.fromEntries(Object.entries(body).filter(([, value]) => value !== null)) as Present<Body>;
}

export function simulatorRoutes(workshop: Workshop) {
  const { workers } = workshop;
  return [
    route({
      ...ON_DRAFT,
      operation: "outlineDraft",
      path: "/v1/draft/outline",
      summary: "List a manifest's tools with example arguments, and its callers, channels and profiles.",
      body: schemas.Draft,
      answer: schemas.Outline,
      run: async (service, { caller, body }) =>
        workers.run("outline", await workshop.draft(service, caller, body.text)),
    }),
    route({
      ...ON_DRAFT,
      operation: "simulateDraft",
      path: "/v1/draft/simulate",
      summary: "Play an episode in a throwaway session, and explain one of its steps.",
      body: schemas.Simulation,
      answer: schemas.Trial,
      async run(service, { caller, body: { text, ...rest }, leaving }) {
        const draft = await workshop.draft(service, caller, text);
        return workers.run("simulate", { ...present(rest), draft }, leaving());
      },
    }),
    route({
      ...ON_DRAFT,
      operation: "testDraft",
      path: "/v1/draft/scenarios",
      summary: "Run scenarios.",
      body: schemas.Scenarios,
      answer: schemas.ScenarioRun,
      run: async (service, { caller, body: { text, ...rest }, leaving }) =>
        workers.run("scenarios", { ...present(rest), draft: await workshop.draft(service, caller, text) }, leaving()),
    }),
    route({
      ...ON_DRAFT,
      operation: "tabulateDraft",
      path: "/v1/draft/matrix",
      summary: "Say what each action gets from each caller, clean and tainted by a channel.",
      body: schemas.MatrixRequest,
      answer: schemas.Matrix,
      run: async (service, { caller, body: { text, ...rest }, leaving }) =>
        workers.run("matrix", { ...present(rest), draft: await workshop.draft(service, caller, text) }, leaving()),
    }),
    route({
      ...ON_DRAFT,
      operation: "linkDraft",
      path: "/v1/draft/linking",
      summary: "Say which profile a session would get, and which tools that leaves.",
      body: schemas.Situation,
      answer: schemas.Linked,
      run: async (service, { caller, body: { text, ...rest }, leaving }) =>
        workers.run("link", { ...present(rest), draft: await workshop.draft(service, caller, text) }, leaving()),
    }),
  ];
}
