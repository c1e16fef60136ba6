import { randomBytes } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { INVALID_PARAMS, INVALID_REQUEST, ProtocolError, type ServerContext } from "@modelcontextprotocol/server";
import { type Dict, isDict, member } from "../../ir/data.js";
import { envelopeOf, type McpCaller, type McpMessage, progressOf } from "./caller.js";

const MOST_WAITING = 256;
const WAIT_MILLISECONDS = 3_600_000;
/** The requests that may be answered with `input_required`. */
const MAY_ASK = ["tools/call", "prompts/get", "resources/read"];

type RequestWork = (caller: McpCaller) => Promise<Dict>;

interface Question {
  readonly message: McpMessage;
  readonly resolve: (answer: Dict) => void;
  readonly reject: (error: Error) => void;
}

/** The work on one request, which goes on while the client fetches answers and sends the request again. */
class OpenRequest implements McpCaller {
  readonly request: McpMessage;
  readonly #abort = new AbortController();
  readonly #questions = new Map<string, Question>();
  #asked = 0;
  #round: ServerContext;
  #result: Promise<Dict> | undefined;
  #interrupt: (() => void) | undefined;

  constructor(request: McpMessage, round: ServerContext) {
    this.request = request;
    this.#round = round;
  }

  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  get capabilities(): unknown {
    return envelopeOf(this.#round).capabilities;
  }

  get logLevel(): string | undefined {
    return envelopeOf(this.#round).logLevel;
  }

  get progress(): McpCaller["progress"] {
    // Each round has its own token, and between rounds there is none.
    return progressOf(this.#round) && ((params) => this.isAwaited && progressOf(this.#round)?.(params));
  }

  /** Whether the client is waiting for an answer, and so can be asked at once. */
  get isAwaited(): boolean {
    return this.#interrupt !== undefined;
  }

  ask(message: McpMessage): Promise<Dict> {
    return new Promise((resolve, reject) => {
      this.signal.throwIfAborted();
      this.#questions.set(`question-${++this.#asked}`, { message, resolve, reject });
      this.#interrupt?.();
    });
  }

  /** Takes the answers that a retry brings. What it leaves out is asked again. */
  resume(round: ServerContext): void {
    this.#round = round;
    for (const [key, { resolve }] of this.#questions) {
      const answer = member(round.mcpReq.inputResponses, key);
      if (!isDict(answer)) continue;
      this.#questions.delete(key);
      resolve(answer);
    }
  }

  /** Runs until there is a result, or something to ask. */
  async advance(work: RequestWork): Promise<{ result: Dict } | { inputRequests: Dict }> {
    const { signal } = this.#round.mcpReq;
    const cancel = (): void => this.abandon();
    if (signal.aborted) cancel();
    signal.addEventListener("abort", cancel);
    try {
      const result = await new Promise<Dict | undefined>((resolve, reject) => {
        this.#interrupt = () => resolve(undefined);
        this.#result ??= work(this);
        this.#result.then(resolve, reject);
        if (this.#questions.size > 0) queueMicrotask(this.#interrupt);
      });
      if (result) return { result };
      return { inputRequests: Object.fromEntries([...this.#questions].map(([key, { message }]) => [key, message])) };
    } finally {
      this.#interrupt = undefined;
      signal.removeEventListener("abort", cancel);
    }
  }

  dropQuestions(): void {
    for (const { reject } of this.#questions.values()) reject(new Error("The client gave no answer."));
    this.#questions.clear();
  }

  abandon(): void {
    this.#abort.abort("The client gave up the request.");
    this.dropQuestions();
  }
}

function isSameRequest(first: McpMessage, second: McpMessage): boolean {
  const essence = ({ method, params }: McpMessage): unknown => [method, { ...params, _meta: undefined }];
  return isDeepStrictEqual(essence(first), essence(second));
}

/**
 * Serves a client of the new revision, which can be asked only by answering its request with `input_required`. The
 * `requestState` is a random key to work that waits here, so there is nothing in it to alter, and it is good once.
 */
export class Rounds {
  readonly #open = new Set<OpenRequest>();
  readonly #waiting = new Map<string, OpenRequest>();
  readonly #forNext: ((open: OpenRequest) => Promise<unknown>)[] = [];

  async serve(request: McpMessage, round: ServerContext, work: RequestWork): Promise<Dict> {
    const state = round.mcpReq.requestState();
    const open = state === undefined ? new OpenRequest(request, round) : this.#retry(state, request, round);
    const mayAsk = MAY_ASK.includes(request.method);
    let waits = false;
    try {
      const outcome = await open.advance(async () => {
        if (mayAsk) this.#open.add(open);
        if (mayAsk) await Promise.allSettled(this.#forNext.splice(0).map((ask) => ask(open)));
        return work(open);
      });
      if ("result" in outcome) return outcome.result;
      waits = true;
      return { resultType: "input_required", ...outcome, requestState: this.#keep(open) };
    } finally {
      if (!waits) {
        this.#open.delete(open);
        open.dropQuestions();
      }
    }
  }

  /** An old server does not say which call a question is about, and asks for roots before there is any. */
  async ask(question: McpMessage): Promise<Dict> {
    const all = [...this.#open];
    const latest = all.findLast(({ isAwaited }) => isAwaited) ?? all.at(-1);
    if (latest) return latest.ask(question);
    if (question.method !== "roots/list" || this.#forNext.length >= MOST_WAITING) {
      throw new ProtocolError(INVALID_REQUEST, "This client can be asked only during a call.");
    }
    return new Promise((resolve, reject) => this.#forNext.push((next) => next.ask(question).then(resolve, reject)));
  }

  #keep(open: OpenRequest): string {
    const state = randomBytes(32).toString("base64url");
    if (this.#waiting.size >= MOST_WAITING) this.#lapse(this.#waiting.keys().next().value as string);
    this.#waiting.set(state, open);
    setTimeout(() => this.#lapse(state), WAIT_MILLISECONDS).unref();
    return state;
  }

  #lapse(state: string): void {
    const open = this.#waiting.get(state);
    if (!open) return;
    this.#waiting.delete(state);
    this.#open.delete(open);
    open.abandon();
  }

  #retry(state: unknown, request: McpMessage, round: ServerContext): OpenRequest {
    const waiting = this.#waiting.get(state as string);
    if (!waiting || !isSameRequest(waiting.request, request)) {
      throw new ProtocolError(INVALID_PARAMS, "The requestState is unknown, used, expired or for another request.");
    }
    this.#waiting.delete(state as string);
    waiting.resume(round);
    return waiting;
  }
}
