import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { USER_ROLE } from "../runtime/approvals/roles.js";
import { ApprovalRefused, type Approvals, type Approver } from "../runtime/index.js";
import { Problem } from "./problem.js";
import type { Tokens } from "./tokens.js";

/** Who may call a route, besides the operator. An `answerer` is an approver, or the agent's host for the user. */
export type Access = "anyone" | "agent" | "approver" | "answerer" | "operator";

export interface Person extends Approver {
  readonly credential: string;
}

const LOOPBACK_HOST = /^(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?$/i;

/**
 * Keeps out web pages, which send an Origin or, after DNS rebinding, a Host of their own. `hosts` has the names that
 * are accepted besides loopback's. Without it any name is.
 */
export function refuseBrowsers({ headers }: IncomingMessage, hosts: readonly string[] | undefined): void {
  if (headers.origin !== undefined) throw new Problem("forbidden", "Requests from web pages are refused.");
  const { host = "" } = headers;
  if (hosts && !LOOPBACK_HOST.test(host) && !hosts.includes(host.replace(/:\d+$/, "").toLowerCase())) {
    throw new Problem("forbidden", "The Host header names another server. Behind a proxy, use --allow-host.");
  }
}

function unauthorized(message: string): Problem {
  return new Problem("unauthorized", message, { "www-authenticate": "Bearer" });
}

function isSame(given: Buffer, token: Buffer): boolean {
  return given.length === token.length && timingSafeEqual(given, token);
}

export class Doorkeeper {
  readonly #agent: Buffer;
  readonly #operator: Buffer;
  readonly #approvals: Approvals;

  constructor({ agent, operator }: Tokens, approvals: Approvals) {
    this.#agent = Buffer.from(agent);
    this.#operator = Buffer.from(operator);
    this.#approvals = approvals;
  }

  /** Throws unless the request may pass. Gives the person where it came with an approver's own credential. */
  admit({ headers }: IncomingMessage, access: Access, id = ""): Promise<Person | undefined> | undefined {
    if (access === "anyone") return undefined;
    const token = /^bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
    if (token === undefined) throw unauthorized('Send a token, as "Authorization: Bearer TOKEN".');
    const given = Buffer.from(token);
    if (isSame(given, this.#agent)) {
      if (access === "agent") return undefined;
      if (access === "answerer") return this.#requireForUser(id);
      throw new Problem("forbidden", "The agent's token may not do this. Use the operator's.");
    }
    if (isSame(given, this.#operator)) return undefined;
    if (access === "approver" || access === "answerer") return this.#identify(token);
    throw unauthorized("The token is not valid here.");
  }

  async #requireForUser(id: string): Promise<undefined> {
    if ((await this.#approvals.get(id))?.approvers.includes(USER_ROLE)) return undefined;
    throw new Problem("forbidden", "The agent's token answers only an open approval whose approvers include the user.");
  }

  async #identify(credential: string): Promise<Person> {
    try {
      return { ...(await this.#approvals.identify(credential)), credential };
    } catch (error) {
      throw error instanceof ApprovalRefused ? unauthorized("The token is not valid here.") : error;
    }
  }
}
