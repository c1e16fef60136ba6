import { homedir } from "node:os";
import { type Dict, isDict, member } from "../../../ir/data.js";
import { getOrInsert } from "../../../ir/maps.js";
import type { Episode } from "../episode.js";
import type { Line } from "../json-lines.js";
import { episodeOf, firstOf, type LogEvent } from "./events.js";
import { eventsOfMessage } from "./messages.js";

/** What Claude Code writes into the user's turn, which reaches no hook as a prompt. */
const INSERTED =
  /<(system-reminder|ide_\w+|local-command-\w+|bash-\w+|command-message|command-name)>[\s\S]*?<\/\1>|<\/?command-args>/g;
/** What a background task or another agent wrote. */
const RELAYED = /^\s*<(?:[\w-]+-(?:notification|message)|channel)[\s>]/;
const HOME = /^(?:\/home\/[^/]+|\/Users\/[^/]+|[a-z]:\\Users\\[^\\]+)/i;
const BOOKKEEPING = /^(?:summary|file-history-.*|queue-operation)$/;

function isEntry(value: unknown): value is Dict {
  const type = member(value, "type");
  if (typeof type !== "string") return false;
  return (
    firstOf(value, "sessionId", "uuid", "cwd") !== undefined ||
    isDict(member(value, "message")) ||
    BOOKKEEPING.test(type)
  );
}

/** The transcript may be from another machine. */
function homeOf(project: string): string {
  return project.startsWith(homedir()) ? homedir() : (HOME.exec(project)?.[0] ?? homedir());
}

function eventsOfEntry(entry: Dict, project: string | undefined): LogEvent[] {
  const { cwd = project, timestamp, isSidechain, agentId, isMeta, isCompactSummary, attachment } = entry;
  const isQueued = member(attachment, "type") === "queued_command";
  const message = isQueued ? { content: member(attachment, "prompt") } : entry.message;
  if (!isDict(message)) return [];
  const subAgent = isSidechain ? String(agentId ?? "sidechain") : undefined;
  return eventsOfMessage({ role: isQueued ? "user" : entry.type, ...message }).flatMap((event): LogEvent[] => {
    if (event.kind === "call") {
      const context = project === undefined ? undefined : { cwd, home: homeOf(project), project };
      return [{ ...event, subAgent, context, at: Date.parse(String(timestamp)) || undefined }];
    }
    // The hook is given the tool's own result, and not the text that the model gets.
    if (event.kind === "result") return [{ ...event, output: entry.toolUseResult ?? event.output }];
    if (subAgent) return [];
    if (RELAYED.test(event.text)) return [{ ...event, kind: "notification" }];
    return isMeta || isCompactSummary ? [] : [{ ...event, text: event.text.replace(INSERTED, "") }];
  });
}

interface Timed {
  readonly time: number;
  readonly entry: Dict;
}

/** Claude Code's transcripts. A file is one conversation, and its sub-agents' files belong to it. */
export class Transcripts {
  readonly #sessions = new Map<unknown, { readonly line: number; readonly entries: Timed[] }>();
  readonly #seen = new Set<unknown>();

  add({ value: entry, line }: Line): Episode[] | undefined {
    if (!isEntry(entry)) return undefined;
    if (!(entry.message ?? entry.attachment) || this.#seen.has(entry.uuid)) return [];
    if (entry.uuid) this.#seen.add(entry.uuid);
    const id = firstOf(entry, "sessionId", "session_id") ?? [...this.#sessions.keys()].at(-1) ?? line;
    const session = getOrInsert(this.#sessions, id, () => ({ line, entries: [] }));
    const last = session.entries.at(-1) ?? { time: 0, entry };
    const time = Date.parse(String(entry.timestamp)) || last.time;
    // Times only place a sub-agent's entries among the others. One agent's stay as they were written.
    session.entries.push({ entry, time: last.entry.agentId === entry.agentId ? Math.max(time, last.time) : time });
    return [];
  }

  finish(): Episode[] {
    return [...this.#sessions].map(([id, { line, entries }]) => {
      const inOrder = entries.sort((left, right) => left.time - right.time).map(({ entry }) => entry);
      // The project is where the session began.
      const project = inOrder.map(({ cwd }) => cwd).find((cwd) => typeof cwd === "string");
      const events = inOrder.flatMap((entry) => eventsOfEntry(entry, project));
      return episodeOf(events, { form: "transcript", id, line });
    });
  }
}
