import type { IncomingMessage } from "node:http";
import { ApprovalRefused, type ApprovalView, type Approver } from "../runtime/index.js";
import { Problem } from "./problem.js";
import type { Service } from "./service.js";
import type { SignIn } from "./sign-in.js";
import { isSameSecret } from "./tokens.js";

export const ROLES = ["agent", "approver", "viewer", "operator"] as const;
export type AccessRole = (typeof ROLES)[number];

/** Who may call a route, besides the operator. `anyone` needs no token. */
export type Access = "anyone" | AccessRole | readonly AccessRole[];

export function rolesOf(access: Access): readonly AccessRole[] {
  return access === "anyone" ? ROLES : [...new Set<AccessRole>([access, "operator" as const].flat())];
}

interface Person extends Approver {
  readonly credential: string;
}

export interface HttpCaller {
  /** Undefined on a route that needs no token. */
  readonly role?: AccessRole;
  /** The manifests that the token reaches. */
  readonly services: readonly Service[];
  /** Where it is an approver's own credential. */
  readonly person?: Person;
  /** Where it came from a sign-in, in seconds since 1970. */
  readonly expires?: number;
}

/** An approver sees only the approvals that they may answer. */
export function concerns({ person }: HttpCaller, { approvers }: ApprovalView): boolean {
  return !person || approvers.length === 0 || approvers.some((role) => person.roles.includes(role));
}

const LOOPBACK_HOST = /^(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?$/i;

/**
 * Keeps out the web pages of other origins, which send their Origin or, after DNS rebinding, a Host of their own.
 * `hosts` has the names that are accepted besides loopback's. Without it any name is.
 */
export function refuseOtherOrigins({ headers }: IncomingMessage, hosts: readonly string[] | undefined): void {
  const { origin, host = "" } = headers;
  if (origin !== undefined && origin.replace(/^https?:\/\//, "") !== host.toLowerCase()) {
    throw new Problem("forbidden", "Requests from the web pages of other origins are refused.");
  }
  if (hosts && !LOOPBACK_HOST.test(host) && !hosts.includes(host.replace(/:\d+$/, "").toLowerCase())) {
    throw new Problem("forbidden", "The Host header names another server. Behind a proxy, use --allow-host.");
  }
}

export function unauthorized(message: string): Problem {
  return new Problem("unauthorized", message, { "www-authenticate": "Bearer" });
}

/** All that a token is looked up in. */
export interface Keys {
  readonly services: readonly Service[];
  readonly callers: readonly (readonly [token: string, caller: HttpCaller])[];
  readonly signIn: SignIn;
}

/** A person is enrolled for one manifest. */
async function findApprover(credential: string, services: readonly Service[]): Promise<HttpCaller> {
  for (const service of services) {
    try {
      const person = { ...(await service.runtime.approvals.identify(credential)), credential };
      return { role: "approver", services: [service], person };
    } catch (error) {
      if (!(error instanceof ApprovalRefused)) throw error;
    }
  }
  throw unauthorized("The token is not valid here.");
}

function findCaller({ services, callers, signIn }: Keys, token: string): HttpCaller | undefined {
  const known = callers.find(([own]) => isSameSecret(token, own));
  if (known) return known[1];
  const grant = signIn.verify(token);
  return grant && { ...grant, services };
}

/** Throws unless the request comes from one of these roles. */
export async function admit(
  keys: Keys,
  { headers }: IncomingMessage,
  roles: readonly AccessRole[],
): Promise<HttpCaller> {
  const token = /^bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
  if (token === undefined) throw unauthorized('Send a token, as "Authorization: Bearer TOKEN".');
  const caller = findCaller(keys, token);
  if (!caller) return findApprover(token, roles.includes("approver") ? keys.services : []);
  if (roles.includes(caller.role as AccessRole)) return caller;
  throw new Problem("forbidden", `The ${caller.role}'s token may not do this. Use the operator's.`);
}
