import { route } from "./route.js";
import * as schemas from "./schemas.js";

export const POLICY_ROUTES = {
  "GET /v1/policy": route({
    operation: "getPolicy",
    summary: "Name the policy in force.",
    access: ["agent", "viewer"],
    answer: schemas.Policy,
    run: (service) => service.describePolicy(),
  }),
  "POST /v1/reload": route({
    operation: "reload",
    summary: "Read the manifest again. If it is invalid, the old policy stays.",
    description: "It reads the --shadow too. If either is invalid, neither changes.",
    access: "operator",
    manifests: "each",
    answer: schemas.Policy,
    errors: ["invalid_manifest"],
    run: (service) => service.reload().then(() => service.describePolicy()),
  }),
  "GET /v1/policies": route({
    operation: "listPolicies",
    summary: "List the policies that have been in force, the latest first.",
    access: "viewer",
    answer: schemas.KeptPolicies,
    run: async ({ archive, runtime }) => ({ live: runtime.policy.hash, policies: await archive.list() }),
  }),
  "GET /v1/policies/{id}": route({
    operation: "getKeptPolicy",
    summary: "Show the policy of this hash, with its source.",
    access: "viewer",
    answer: schemas.KeptPolicy,
    async run({ archive }, { id }) {
      const kept = await archive.find(id);
      return { ...kept, sources: await archive.sources(kept.hash) };
    },
  }),
  "POST /v1/policies/{id}/rollback": route({
    operation: "rollBack",
    summary: "Put the policy of this hash in force, until a reload or until the manifest's file gives another.",
    description: "The first 8 digits of the hash are enough. The rollback is logged.",
    access: "operator",
    body: schemas.Rollback,
    answer: schemas.Policy,
    errors: ["conflict"],
    run: (service, { id, body }) => service.rollBack(id, body.from ?? undefined).then(() => service.describePolicy()),
  }),
};
