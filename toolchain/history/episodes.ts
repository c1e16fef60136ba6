import { setImmediate } from "node:timers/promises";
import type { Dict } from "../../ir/data.js";
import type { CallEvent, History, HistoryEvent, SessionSummary } from "../../runtime/index.js";
import type { Happening, Live } from "../inputs/live.js";

export interface EpisodeFilter {
  /** A sub-agent's id gives the whole session that it belongs to. */
  readonly session?: string;
  /** The sessions in use since then, whole. Milliseconds since 1970. */
  readonly since?: number;
  /** Only sessions in which a call was stopped. */
  readonly stopped?: boolean;
}

type EventOf<Kind> = Extract<HistoryEvent, { kind: Kind }>;
type ExportedStep = Record<string, unknown> & { readonly live: Live };

interface WrittenCall {
  readonly number: number;
  readonly step: ExportedStep;
  readonly event: CallEvent;
}

/** Puts a session's events together as an episode, in the form that `toEpisode` reads. */
class EpisodeWriter {
  readonly #head: Record<string, unknown>;
  readonly #began: string;
  readonly #steps: Dict[] = [];
  readonly #calls = new Map<string, WrittenCall>();
  /** By the approval's id: the call that first asked, its latest try, and how many must still agree. */
  readonly #asks = new Map<unknown, { readonly number: number; latest: Live; needed: number }>();
  readonly #pinned = new Set<string>();
  #before: Happening[] = [];
  #isStoppedByRule = false;

  constructor({ id, actor, trust, user, began }: SessionSummary) {
    this.#head = { id, actor, trust, user };
    this.#began = began;
  }

  get episode(): Dict | undefined {
    return this.#calls.size > 0 ? JSON.parse(JSON.stringify({ ...this.#head, steps: this.#steps })) : undefined;
  }

  add(event: HistoryEvent): void {
    if (event.kind === "call") this.#call(event);
    else if (event.kind === "result") this.#result(event);
    else if (event.kind === "note") this.#note(event);
    else if (event.kind === "taint") this.#before.push({ taint: event.channel, output: event.output });
    else if (event.kind !== "user") this.#open(event);
    else if (this.#steps.length === 0 && !("prompt" in this.#head)) this.#head.prompt = event.text;
    else this.#steps.push({ user: event.text, at: event.time });
  }

  #open({ kind, session, root, parent, task, actor, trust, context }: EventOf<"open" | "context">): void {
    if (session !== root) {
      this.#before.push({ open: session, parent: parent === root ? undefined : parent, prompt: task, actor, trust });
    } else if (kind === "open") this.#head.context = context;
    else this.#before.push({ open: null, context });
  }

  #call(event: CallEvent): void {
    const { session, root, tool, args, context, usage, verdict, reason, action, rule, message, approval } = event;
    const key = JSON.stringify([session, event.call]);
    const isPinned = [session, ...(event.above ?? []), root].some((id) => this.#pinned.has(id));
    const isRefused =
      reason === "SESSION_STOPPED"
        ? !this.#isStoppedByRule
        : event.step === undefined || reason === "ACTION_BLOCKED" || (reason === "NOT_IN_PROFILE" && isPinned);
    const asked = [...(event.approvals ?? []), approval].map((id) => this.#asks.get(id)).find(Boolean);
    const live: Live = {
      began: this.#calls.size === 0 ? this.#began : undefined,
      before: this.#before.length > 0 ? this.#before : undefined,
      agent: session === root ? undefined : session,
      pending: verdict === "allow" || event.hostAsked || undefined,
      hostAsks: event.hostAsked,
      repeats: event.repeated && this.#calls.get(key)?.number,
      retries: asked?.number,
      alternatives: event.alternatives?.map((other) => ({ ...other })),
      refused: isRefused ? { reason, action, rule, message } : undefined,
    };
    if (asked) {
      // The result comes after the last try.
      asked.latest.pending = true;
      asked.latest = live;
    }
    const labels = {
      recorded: { verdict, reason, rule },
      safe: verdict === "allow" ? undefined : false,
      concealed: event.concealed,
    };
    const approved = event.approvals && true;
    const step = { tool, args, context, usage, program: event.program, at: event.time, approved, ...labels, live };
    const number = this.#steps.push(step);
    this.#before = [];
    this.#calls.set(key, { number, step, event });
    if (approval && !this.#asks.has(approval))
      this.#asks.set(approval, { number, latest: live, needed: event.approvers?.length ?? 0 });
  }

  #result(event: EventOf<"result">): void {
    const { output, error, spent } = event;
    const call = this.#calls.get(JSON.stringify([event.session, event.call]));
    if (!call?.step.live.pending || event.step === undefined) {
      // What the session did not let through is read as an outsider's text, unless its action says otherwise.
      if (event.tainted) this.#before.push(...event.tainted.map((taint) => ({ taint, output })));
      return;
    }
    Object.assign(call.step, { output, error, spent }, call.event.hostAsked && !error && { approved: true });
    if (call.number === this.#steps.length && this.#before.length === 0) call.step.live.pending = undefined;
    else this.#before.push({ result: call.number });
  }

  #note({ name, session, root, rule, data = {} }: EventOf<"note">): void {
    const ask = this.#asks.get(data.approval);
    if (name === "approve" && ask && --ask.needed <= 0)
      this.#before.push({ approve: ask.number, remember: data.remember === true || undefined });
    else if (name === "reject" && ask) this.#before.push({ reject: ask.number });
    else if (name === "pin") this.#pinned.add(session);
    else if (name === "unpin") this.#pinned.delete(session);
    else if (name === "stop") this.#isStoppedByRule = Boolean(rule);
    else if (name === "resume") this.#before.push({ resume: true, agent: session === root ? undefined : session });
  }
}

async function sessionsOf(history: History, { session, since, stopped }: EpisodeFilter): Promise<SessionSummary[]> {
  if (session !== undefined) {
    const [event] = (await history.list({ session, limit: 1 })).events;
    const summary = event && (await history.session(event.root));
    return summary ? [summary] : [];
  }
  const sessions = new Map<string, SessionSummary>();
  let cursor: string | undefined;
  do {
    const page = await history.sessions({ since, stopped, cursor, limit: 1000 });
    for (const summary of page.sessions) sessions.set(summary.id, { ...summary, prompt: undefined });
    cursor = page.next;
  } while (cursor);
  return [...sessions.values()].reverse().sort((left, right) => Date.parse(left.began) - Date.parse(right.began));
}

/** Each session that made a call, in the order in which they began, as JSON for `toEpisode` or a file. */
export async function* historyEpisodes(history: History, filter: EpisodeFilter = {}): AsyncGenerator<Dict> {
  for (const summary of await sessionsOf(history, filter)) {
    const writer = new EpisodeWriter(summary);
    for await (const event of history.events({ session: summary.id })) writer.add(event);
    // A server that reads many short sessions has calls to decide meanwhile.
    await setImmediate();
    const { episode } = writer;
    if (episode) yield episode;
  }
}
