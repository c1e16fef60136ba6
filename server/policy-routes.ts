import { route } from "./route.js";
import * as schemas from "./schemas.js";

export const POLICY_ROUTES = [
  route({
    operation: "getPolicy",
    method: "GET",
    path: "/v1/policy",
    summary: "Name the policy in force.",
    access: ["agent", "viewer"],
    answer: schemas.Policy,
    run: (service) => service.describePolicy(),
  }),
  route({
    operation: "reload",
    method: "POST",
    path: "/v1/reload",
    summary: "Read the manifest again. If it is invalid, the old policy stays.",
    access: "operator",
    manifests: "each",
    answer: schemas.Policy,
    errors: ["invalid_manifest"],
    run: (service) => service.reload().then(() => service.describePolicy()),
  }),
  route({
    operation: "listPolicies",
    method: "GET",
    path: "/v1/policies",
    summary: "List the policies that have been in force, the latest first.",
    access: "viewer",
    answer: schemas.KeptPolicies,
    run: async ({ archive, runtime }) => ({ live: runtime.policy.hash, policies: await archive.list() }),
  }),
  route({
    operation: "getKeptPolicy",
    method: "GET",
    path: "/v1/policies/{id}",
    summary: "Show the policy of this hash, with its source.",
    access: "viewer",
    answer: schemas.KeptPolicy,
    errors: ["not_found"],
    async run({ archive }, { id }) {
      const kept = await archive.find(id);
      return { ...kept, sources: await archive.sources(kept.hash) };
    },
  }),
  route({
    operation: "rollBack",
    method: "POST",
    path: "/v1/policies/{id}/rollback",
    summary: "Put the policy of this hash in force, until a reload or until the manifest's file gives another.",
    access: "operator",
    body: schemas.Rollback,
    answer: schemas.Policy,
    errors: ["not_found", "conflict"],
    run: (service, { id, body }) => service.rollBack(id, body.from ?? undefined).then(() => service.describePolicy()),
  }),
];
