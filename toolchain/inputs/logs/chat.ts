import { type Dict, isDict, member } from "../../../ir/data.js";
import { sha256 } from "../../../runtime/digest.js";
import type { Episode } from "../episode.js";
import type { Line } from "../json-lines.js";
import { episodeOf, firstOf, type LogEvent, listOf } from "./events.js";
import { eventsOfMessage, isMessage } from "./messages.js";

/** Where a log keeps the body of a request or a response: at the top, or under these keys. */
function bodyOf(record: unknown, ...keys: string[]): unknown {
  const outer = keys.map((key) => member(record, key)).find(isDict) ?? record;
  return [member(outer, "body"), outer].find(isDict);
}

function sentIn(request: unknown): unknown[] | undefined {
  const sent = Array.isArray(request) ? request : firstOf(request, "messages", "input", "items", "data");
  return Array.isArray(sent) && sent.some(isMessage) ? sent : undefined;
}

function answeredIn(response: unknown): unknown[] | undefined {
  const [choice] = listOf(member(response, "choices"));
  const items = listOf(member(choice, "message") ?? member(response, "output") ?? response);
  return items.some(isMessage) ? items : undefined;
}

/** For each number of events, a digest of that many. */
function digestsOf(events: readonly LogEvent[]): string[] {
  let digest = "";
  return events.map((event) => {
    digest = sha256(digest + JSON.stringify(event));
    return digest;
  });
}

interface Chat {
  events: LogEvent[];
  readonly id: unknown;
  readonly line: number;
  readonly source?: Dict;
}

/** Logs of OpenAI's and Anthropic's APIs: whole conversations, one message after another, or requests with responses. */
export class ChatLogs {
  readonly #unfinished = new Set<Chat>();
  /** By the id of its last response and by the digest of its events, since a request names the one or repeats the other. */
  readonly #continued = new Map<unknown, Chat>();
  #ofMessages: Chat | undefined;

  /** The episodes that are complete with this value. Undefined if it is of no such log. */
  add({ value, line, opensList }: Line): Episode[] | undefined {
    if (isMessage(value)) {
      if (opensList || !this.#ofMessages) this.#ofMessages = { events: [], id: line, line };
      this.#ofMessages.events.push(...eventsOfMessage(value));
      this.#unfinished.add(this.#ofMessages);
      return [];
    }
    const [request, response] = [bodyOf(value, "request", "params") ?? value, bodyOf(value, "response")];
    const answered = answeredIn(response);
    const input = member(request, "input");
    const sent = sentIn(request) ?? (answered && typeof input === "string" ? [{ role: "user", content: input }] : []);
    if (sent.length === 0 && !answered) return undefined;
    const events = [...sent, ...(answered ?? [])].flatMap(eventsOfMessage);
    const id = firstOf(value, "id", "conversation_id", "custom_id") ?? line;
    const chat = { events, id, line, source: isDict(value) ? value : undefined };
    if (!answered) return [episodeOf(events, { ...chat, form: "episode" })];
    this.#join(chat, member(request, "previous_response_id") ?? member(response, "previous_response_id"), response);
    return [];
  }

  #join(exchange: Chat, previous: unknown, response: unknown): void {
    const digests = digestsOf(exchange.events);
    const named = previous == null ? undefined : this.#continued.get(previous);
    const repeated = digests.slice(0, -1).findLast((digest) => this.#continued.has(digest));
    const chat = named ?? this.#continued.get(repeated) ?? exchange;
    chat.events = named ? [...named.events, ...exchange.events] : exchange.events;
    this.#continued.delete(repeated);
    for (const key of [digests.at(-1), member(response, "id")]) if (key != null) this.#continued.set(key, chat);
    this.#unfinished.add(chat);
  }

  finish(): Episode[] {
    return [...this.#unfinished].map((chat) => episodeOf(chat.events, { ...chat, form: "episode" }));
  }
}
