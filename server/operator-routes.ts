import type { Approval, Approver } from "../runtime/index.js";
import { type Route, route } from "./route.js";
import * as schemas from "./schemas.js";

function concerns(person: Approver | undefined, { approvers }: Approval): boolean {
  return !person || approvers.length === 0 || approvers.some((role) => person.roles.includes(role));
}

function answering(verb: "approve" | "reject", summary: string): Omit<Route, "body" | "query" | "run"> {
  return {
    operation: verb,
    method: "POST",
    path: `/v1/approvals/{id}/${verb}`,
    summary,
    access: "answerer",
    answer: schemas.Approval,
    errors: ["not_found", "already_answered"],
  };
}

function switches(verb: "stop" | "resume", forOne: string, forAll: string): Route[] {
  return [
    {
      operation: `${verb}Session`,
      method: "POST",
      path: `/v1/sessions/{id}/${verb}`,
      summary: forOne,
      access: "operator",
      errors: ["session_gone"],
      run: ({ runtime }, { id }) => runtime.sessions[verb](id),
    },
    {
      operation: `${verb}All`,
      method: "POST",
      path: `/v1/${verb}`,
      summary: forAll,
      access: "operator",
      run: ({ runtime }) => runtime.sessions[`${verb}All`](),
    },
  ];
}

export const OPERATOR_ROUTES: readonly Route[] = [
  {
    operation: "listApprovals",
    method: "GET",
    path: "/v1/approvals",
    summary: "List the open approvals. An approver sees those that they may answer.",
    access: "approver",
    answer: schemas.Approvals,
    run: async ({ runtime }, { person }) => ({
      approvals: (await runtime.approvals.list()).filter((approval) => concerns(person, approval)),
    }),
  },
  route({
    ...answering(
      "approve",
      "Agree to a call, which then passes once. Where roles are named, with your own credential.",
    ),
    body: schemas.Consent,
    run: ({ runtime }, { id, person, body }) =>
      runtime.approvals.approve(id, person?.credential, { remember: body?.remember === true }),
  }),
  {
    ...answering("reject", "Refuse a call. Where roles are named, with your own credential."),
    run: ({ runtime }, { id, person }) => runtime.approvals.reject(id, person?.credential),
  },
  route({
    operation: "enroll",
    method: "POST",
    path: "/v1/approvers",
    summary: "Make a credential for a person, in place of any earlier one.",
    access: "operator",
    body: schemas.Enrolment,
    answer: schemas.Credential,
    creates: true,
    run: async ({ runtime }, { body }) => ({ credential: await runtime.approvals.enroll(body.name, body.roles) }),
  }),
  {
    operation: "revoke",
    method: "DELETE",
    path: "/v1/approvers/{id}",
    summary: "Withdraw the credential of the person of this name.",
    access: "operator",
    errors: ["not_found"],
    run: ({ runtime }, { id }) => runtime.approvals.revoke(id),
  },
  {
    operation: "listSessions",
    method: "GET",
    path: "/v1/sessions",
    summary: "List the sessions that have not ended.",
    access: "operator",
    answer: schemas.Sessions,
    run: async ({ runtime: { sessions } }) => ({
      allStopped: await sessions.allStopped(),
      sessions: await sessions.list(),
    }),
  },
  ...switches("stop", "Deny every call of a session and its sub-agents.", "Deny every call, in a session or outside."),
  ...switches("resume", "Let a stopped session go on.", "Undo /v1/stop."),
  {
    operation: "reload",
    method: "POST",
    path: "/v1/reload",
    summary: "Read the manifest again. If it is invalid, the old policy stays.",
    access: "operator",
    answer: schemas.Policy,
    errors: ["invalid_manifest"],
    run: (service) => service.reload().then(() => service.describePolicy()),
  },
];
