import { USER_ROLE } from "../runtime/approvals/roles.js";
import { concerns, type HttpCaller } from "./access.js";
import { withDetails } from "./approval-details.js";
import { Problem } from "./problem.js";
import { ApprovalQuery, WaitQuery } from "./queries.js";
import { route } from "./route.js";
import * as schemas from "./schemas.js";
import type { Service } from "./service.js";

/** Within what proxies and clients commonly allow. */
const LONGEST_WAIT_SECONDS = 60;
const ANSWERING = {
  access: ["approver", "agent"],
  answer: schemas.Approval,
  errors: ["already_answered"],
} as const;

/** With which the caller answers. The agent's host has none, and speaks only for the user. */
async function credentialOf(
  { runtime }: Service,
  { role, person }: HttpCaller,
  id: string,
): Promise<string | undefined> {
  if (role !== "agent" || (await runtime.approvals.get(id))?.approvers.includes(USER_ROLE)) return person?.credential;
  throw new Problem("forbidden", "The agent's token answers only an open approval whose approvers include the user.");
}

export const APPROVAL_ROUTES = {
  "GET /v1/approvals": route({
    operation: "listApprovals",
    summary: "List approvals, by default the open ones. An approver sees those that they may answer.",
    access: ["approver", "viewer"],
    query: ApprovalQuery,
    answer: schemas.Approvals,
    run: ({ runtime }, { caller, query }) =>
      runtime.approvals.search({ ...query, where: (approval) => concerns(caller, approval) }),
  }),
  "GET /v1/approvals/{id}": route({
    operation: "getApproval",
    summary: "Show an approval, open or past, or wait for its answer.",
    access: ["agent", "approver", "viewer"],
    query: WaitQuery,
    answer: schemas.DetailedApproval,
    async run(service, { id, caller, query, leaving }) {
      const { approvals } = service.runtime;
      const found = await approvals.find(id);
      if (!found || !concerns(caller, found)) {
        throw new Problem("not_found", `There is no approval ${JSON.stringify(id)}.`);
      }
      const seconds = Math.min(query.wait ?? 0, LONGEST_WAIT_SECONDS);
      const approval = (seconds > 0 && (await approvals.wait(id, { seconds, signal: leaving() }))) || found;
      return caller.role === "agent" ? approval : withDetails(service, approval);
    },
  }),
  "POST /v1/approvals/{id}/approve": route({
    ...ANSWERING,
    operation: "approve",
    summary: "Agree to a call, which then passes once. Where roles are named, with your own credential.",
    body: schemas.Consent,
    async run(service, { id, caller, body }) {
      const options = { remember: body?.remember === true, note: body?.note ?? undefined };
      return service.runtime.approvals.approve(id, await credentialOf(service, caller, id), options);
    },
  }),
  "POST /v1/approvals/{id}/reject": route({
    ...ANSWERING,
    operation: "reject",
    summary: "Refuse a call. Where roles are named, with your own credential.",
    body: schemas.Refusal,
    // A No lets nothing through, so the agent's token may give it wherever no credential is needed.
    run: ({ runtime }, { id, caller, body }) =>
      runtime.approvals.reject(id, caller.person?.credential, {
        note: body?.note ?? undefined,
        once: body?.once === true,
      }),
  }),
  "POST /v1/approvers": route({
    operation: "enroll",
    summary: "Make a credential for a person, in place of any earlier one.",
    access: "operator",
    body: schemas.Enrolment,
    answer: schemas.Credential,
    creates: true,
    run: async ({ runtime }, { body }) => ({ credential: await runtime.approvals.enroll(body.name, body.roles) }),
  }),
  "DELETE /v1/approvers/{id}": route({
    operation: "revoke",
    summary: "Withdraw the credential of the person of this name.",
    access: "operator",
    run: ({ runtime }, { id }) => runtime.approvals.revoke(id),
  }),
};
