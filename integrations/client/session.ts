import { randomUUID } from "node:crypto";
import { attempt } from "../../ir/attempt.js";
import { type Dict, member } from "../../ir/data.js";
import { refusal, VERDICTS } from "../../ir/decision.js";
import type { Check, CheckOptions, GivenResult, ToolCall } from "../../runtime/call.js";
import {
  type RouteOptions,
  type Session,
  SessionGone,
  type SessionStatus,
  type SubAgentOptions,
  type TaskOutcome,
} from "../../runtime/index.js";
import { textsIn } from "../../runtime/provenance/output/parts.js";
import { fingerprint } from "../../runtime/session/fingerprint.js";
import { errorText, guardFunction } from "../../runtime/session/guard.js";
import { type HttpMethod, type Send, ServerError } from "./http.js";

/** JSON would write these as null, which a rule takes for absent. */
function finite(_key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`The call holds ${value}.`);
  return value;
}

/** JSON would leave out what these hold, which the model may read all the same. */
function readable(_key: string, value: unknown): unknown {
  if (value instanceof Error) return value.message;
  if (value instanceof Map || value instanceof Set) return [...value];
  return typeof value === "bigint" ? String(value) : value;
}

function withOutput(body: Dict, key: string): string {
  const whole = attempt(() => JSON.stringify(body, readable));
  // Or else it has a cycle.
  return whole ?? JSON.stringify({ ...body, [key]: textsIn(body[key], true) });
}

/** Those two need the store itself: a program's journal, and the session's whole state. */
type Shared = Omit<Session, "run" | "checkpoint" | "spawn">;

/** A session on a server. Its methods are those of `Session`. */
export class RemoteSession implements Shared {
  readonly id: string;
  readonly #sendToServer: Send;

  constructor(send: Send, id: string) {
    this.id = id;
    this.#sendToServer = send;
  }

  /** The session that the server has just opened. */
  static of(send: Send, answer: unknown): RemoteSession {
    const id = member(answer, "id");
    if (typeof id !== "string") throw new ServerError("unreachable", "The server's answer is not a session.");
    return new RemoteSession(send, id);
  }

  /** A failure to reach the server is a denial with `ENGINE_ERROR`. */
  async check(call: ToolCall, { traceparent, ...options }: CheckOptions = {}): Promise<Check> {
    try {
      const print = fingerprint(call);
      // No session takes such a context, so the server logs a denial.
      const sent =
        typeof print === "string" ? { ...call, ...options } : { tool: String(call?.tool), context: "failed" };
      const headers = traceparent ? { traceparent } : {};
      const check = await this.#send<Check>("POST", "/check", JSON.stringify(sent, finite), headers);
      if (!VERDICTS.includes(check?.verdict)) throw new Error("The server's answer is not a decision.");
      return typeof print === "string" ? check : { ...print, id: check.id };
    } catch (error) {
      const reason = error instanceof SessionGone ? "SESSION_STOPPED" : "ENGINE_ERROR";
      return {
        ...refusal(reason, `The call is denied after a fault. ${errorText(error)}`),
        id: call?.id ?? randomUUID(),
      };
    }
  }

  async record(call: string | (ToolCall & { readonly id: string }), result: GivenResult = {}): Promise<void> {
    const id = typeof call === "string" ? call : call.id;
    await this.#send("POST", "/record", withOutput({ ...result, id, error: Boolean(result.error) }, "output"));
  }

  async route(call: ToolCall, options: RouteOptions = {}): ReturnType<Session["route"]> {
    return (await this.#send<{ routes: [] }>("POST", "/route", JSON.stringify({ ...call, ...options }, finite))).routes;
  }

  async outcome(id: string, outcome: TaskOutcome): Promise<void> {
    await this.#send("POST", "/outcome", JSON.stringify({ ...outcome, id }));
  }

  guard<Args extends object, Rest extends unknown[], Output>(
    tool: string,
    run: (args: Args, ...rest: Rest) => Output | Promise<Output>,
  ): (args: Args, ...rest: Rest) => Promise<Output> {
    return guardFunction(this, tool, run);
  }

  async hear(prompt: string): Promise<void> {
    await this.#send("POST", "/hear", JSON.stringify({ prompt }));
  }

  async context(): Promise<Dict> {
    return (await this.#send<{ context: Dict }>("GET", "/context")).context;
  }

  /** Lays facts from the host over those that the session has. */
  async addContext(context: Dict): Promise<void> {
    await this.#send("POST", "/context", JSON.stringify({ context }));
  }

  async taint(channel: string, content?: unknown): Promise<void> {
    await this.#send("POST", "/taint", withOutput({ channel, content }, "content"));
  }

  async spawn(options: Omit<SubAgentOptions, "id"> = {}): Promise<RemoteSession> {
    return RemoteSession.of(this.#sendToServer, await this.#send("POST", "/spawn", JSON.stringify(options)));
  }

  status(): Promise<SessionStatus> {
    return this.#send("GET", "");
  }

  async tools(): Promise<string[]> {
    return (await this.#send<{ tools: string[] }>("GET", "/tools")).tools;
  }

  async end(): Promise<void> {
    await this.#send("DELETE", "");
  }

  #send<Answer>(method: HttpMethod, path: string, body?: string, headers?: object): Promise<Answer> {
    return this.#sendToServer(method, `sessions/${encodeURIComponent(this.id)}${path}`, body, 0, headers);
  }
}
