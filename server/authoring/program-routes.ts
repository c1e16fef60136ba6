import { ProgramDesk } from "../../programs/registry/desk.js";
import { listPrograms, showProgram } from "../../programs/registry/listing.js";
import { registryOf } from "../../programs/registry/places.js";
import { Registry } from "../../programs/registry/registry.js";
import { OBSTACLES, type StatusOptions } from "../../programs/registry/status.js";
import { secondsNow } from "../../runtime/facilities.js";
import type { HttpCaller } from "../access.js";
import { Problem } from "../problem.js";
import { route } from "../route.js";
import type { Service } from "../service.js";
import { draftOf, recentEpisodes } from "./inputs.js";
import * as schemas from "./schemas.js";
import { runJob } from "./workers.js";

const READERS = ["approver", "viewer"] as const;

/** A program's runs hold what users said, so of the approvers only those who may review are let in. */
function registryFor({ file, runtime: { policy } }: Service, { person }: HttpCaller, name?: string): Registry {
  const roles = policy.programs?.reviewers ?? [];
  if (person && roles.length > 0 && !roles.some((role) => person.roles.includes(role))) {
    throw new Problem("forbidden", `Programs are reviewed by: ${roles.join(", ")}.`);
  }
  if (file === undefined) throw new Problem("not_found", "The server was not given its manifest's file.");
  const registry = new Registry(registryOf(file, policy));
  if (name === undefined || registry.has(name)) return registry;
  throw new Problem("not_found", `There is no program ${JSON.stringify(name)}.`);
}

function circumstancesOf({ runtime: { policy }, facilities }: Service): StatusOptions {
  return { policy, store: facilities.store, now: secondsNow(facilities) };
}

async function describe(service: Service, registry: Registry, name: string): Promise<object> {
  const program = await showProgram(registry, name, circumstancesOf(service));
  return {
    ...program,
    examples: registry.examples(name),
    obstacle: program.status === "accepted" ? undefined : OBSTACLES[program.status],
    reviewers: service.runtime.policy.programs?.reviewers ?? [],
  };
}

export const PROGRAM_ROUTES = {
  "GET /v1/programs": route({
    operation: "listPrograms",
    summary: "List the programs of the manifest's registry.",
    access: READERS,
    answer: schemas.Programs,
    run: async (service, { caller, site }) => ({
      programs: await listPrograms(registryFor(service, caller), circumstancesOf(service)),
      editable: site.console?.editing,
    }),
  }),
  "POST /v1/programs": route({
    operation: "extractPrograms",
    summary: "Propose a program for each sequence of calls that recurs in the latest recorded sessions.",
    access: "operator",
    edits: true,
    answer: schemas.Proposed,
    async run(service, { leaving }) {
      const [live, episodes] = [await service.manifest(), await recentEpisodes(service)];
      return { sessions: episodes.length, proposed: await runJob("extract", { live, episodes }, leaving()) };
    },
  }),
  "GET /v1/programs/{id}": route({
    operation: "getProgram",
    summary: "Show a program, with the runs that it came from.",
    access: READERS,
    answer: schemas.Program,
    errors: ["conflict"],
    run: (service, { caller, id }) => describe(service, registryFor(service, caller, id), id),
  }),
  "POST /v1/programs/{id}/review": route({
    operation: "reviewProgram",
    summary: "Review, accept or reject a program, as an enrolled approver.",
    access: "approver",
    edits: true,
    body: schemas.ProgramAct,
    answer: schemas.Program,
    errors: ["conflict"],
    async run(service, { caller, id, body: { act, digest, note, expires, credential } }) {
      const registry = registryFor(service, caller, id);
      const desk = new ProgramDesk(registry, service.facilities, service.runtime.policy);
      await desk[act === "reject" ? "close" : act](id, {
        credential: caller.person?.credential ?? credential ?? "",
        digest,
        note: note || undefined,
        expires: expires ? new Date(expires) : undefined,
      });
      return describe(service, registry, id);
    },
  }),
  "POST /v1/programs/{id}/replay": route({
    operation: "replayProgram",
    summary: "Play a program on its runs under the policy in force and, with `text`, under that too.",
    access: READERS,
    body: schemas.Draft,
    answer: schemas.Replays,
    errors: ["invalid_manifest", "conflict"],
    async run(service, { caller, site, id, body: { text } }) {
      if (text != null && caller.person) throw new Problem("forbidden", "An approver cannot try edited text.");
      const registry = registryFor(service, caller, id);
      const { code } = await showProgram(registry, id, {});
      const program = { name: id, code, examples: registry.examples(id) };
      const draft = text == null ? undefined : await draftOf(service, { caller, site }, text);
      return { replays: await runJob("replay", { live: await service.manifest(), draft, program }) };
    },
  }),
};
