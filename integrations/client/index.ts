import { ApprovalRefused, type Approvals, type ApprovalView, type SessionOptions } from "../../runtime/index.js";
import { type ConnectOptions, Http, type Method, ServerError } from "./http.js";
import { RemoteSession } from "./session.js";

const LONGEST_WAIT_SECONDS = 30;
const REFUSALS: Partial<Record<string, ApprovalRefused["kind"]>> = {
  not_found: "unknown",
  already_answered: "answered",
  forbidden: "person",
};

type Found<Method extends "get" | "approve"> = Awaited<ReturnType<Approvals[Method]>>;

/** What the agent's token may do with approvals. It answers only for the user, and approves only where `approvers` names them. */
class RemoteApprovals {
  readonly #http: Http;

  constructor(http: Http) {
    this.#http = http;
  }

  /** Undefined once it is used or expired. */
  async get(id: string): Promise<Found<"get">> {
    const approval = await this.#find(id, 0);
    return approval?.open ? (approval as Found<"get">) : undefined;
  }

  /** Gives it once it is no longer pending, or the time is up. */
  async wait(id: string, { seconds = Number.POSITIVE_INFINITY } = {}): Promise<ApprovalView | undefined> {
    const deadline = performance.now() + seconds * 1000;
    for (;;) {
      const left = Math.max(0, deadline - performance.now()) / 1000;
      const approval = await this.#find(id, Math.min(left, LONGEST_WAIT_SECONDS));
      if (approval?.status !== "pending" || performance.now() >= deadline) return approval;
    }
  }

  approve(id: string): Promise<Found<"approve">> {
    return this.#send("POST", id, "/approve");
  }

  reject(
    id: string,
    _credential?: undefined,
    options: Parameters<Approvals["reject"]>[2] = {},
  ): Promise<Found<"approve">> {
    return this.#send("POST", id, "/reject", 0, JSON.stringify(options));
  }

  async #find(id: string, seconds: number): Promise<ApprovalView | undefined> {
    try {
      return await this.#send("GET", id, "", seconds);
    } catch (error) {
      if (error instanceof ApprovalRefused && error.kind === "unknown") return undefined;
      throw error;
    }
  }

  async #send<Answer>(method: Method, id: string, verb: string, seconds = 0, body?: string): Promise<Answer> {
    try {
      return await this.#http.send(method, `approvals/${encodeURIComponent(id)}${verb}`, body, seconds);
    } catch (error) {
      const kind = error instanceof ServerError && REFUSALS[error.code];
      throw kind ? new ApprovalRefused((error as Error).message, kind) : error;
    }
  }
}

/** A server, in the place of a runtime. */
export class Client {
  readonly approvals: RemoteApprovals;
  readonly #http: Http;

  constructor(options: ConnectOptions) {
    this.#http = new Http(options);
    this.approvals = new RemoteApprovals(this.#http);
  }

  /** The server picks the id. */
  async open(options: Omit<SessionOptions, "id" | "idleSeconds"> = {}): Promise<RemoteSession> {
    return RemoteSession.of(this.#http, await this.#http.send("POST", "sessions", JSON.stringify(options)));
  }

  /** Opens a session that must exist. */
  async resume(id: string): Promise<RemoteSession> {
    const session = new RemoteSession(this.#http, id);
    await session.status();
    return session;
  }
}

export function connect(options: ConnectOptions = {}): Client {
  return new Client(options);
}
