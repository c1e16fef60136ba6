import { decimalToText } from "../decimal.js";
import type { Store, Transaction } from "../stores/store.js";
import type { SessionSummary, UserBody } from "./events.js";
import { readHead } from "./filing.js";
import { pagesOf } from "./index-scan.js";
import { EVENTS, erasedBefore, RECENT, timeKey } from "./layout.js";
import { copied, limitOf, type Paging, requireTimes } from "./list.js";

const PROMPT_LENGTH = 300;
/** A search that has read this many gives what it has, with a `next`. */
const MOST_READ = 10_000;

export interface SessionQuery extends Paging {
  /** Words that must all be in the id, user, actor, labels or first prompt, in any letter case. */
  readonly search?: string;
  /** `NAME=VALUE`, or a `NAME` with any value. */
  readonly label?: string;
  readonly manifest?: string;
  /** Only those in which a call was stopped. */
  readonly stopped?: boolean;
  readonly tainted?: boolean;
  /** Only those in use since then, in milliseconds since 1970. */
  readonly since?: number;
}

export interface SessionPage {
  /** The one last in use comes first. */
  readonly sessions: SessionSummary[];
  readonly next?: string;
}

export function summaryOf(transaction: Transaction, root: string, now: number): SessionSummary | undefined {
  const head = readHead(transaction, root);
  if (!head) return undefined;
  const { first, listed: _, ...summary } = head;
  const isKept = first && first.id >= timeKey(erasedBefore(first.retention, now));
  const prompt = isKept ? (transaction.space(EVENTS).get(first.id) as UserBody | undefined)?.text : undefined;
  return { ...summary, prompt, spent: decimalToText(head.spent) };
}

export function shortened(summary: SessionSummary): SessionSummary {
  return copied({ ...summary, prompt: summary.prompt?.slice(0, PROMPT_LENGTH).toWellFormed() });
}

function matches(summary: SessionSummary, { search = "", label, manifest, stopped, tainted }: SessionQuery): boolean {
  if ((stopped && summary.stopped === 0) || (tainted && summary.taint.length === 0)) return false;
  if (manifest !== undefined && summary.manifest !== manifest) return false;
  const labels = Object.entries(summary.labels ?? {}).flatMap(([name, value]) => [name, `${name}=${value}`]);
  if (label !== undefined && !labels.includes(label)) return false;
  const text = [summary.id, summary.user, summary.actor, ...labels, summary.prompt].join("\n").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

export async function listSessions(store: Store, query: SessionQuery, now: number): Promise<SessionPage> {
  const limit = limitOf(query);
  requireTimes(query);
  const sessions: SessionSummary[] = [];
  const span = { from: timeKey(query.since ?? 0), before: query.cursor, reverse: true };
  let [read, next] = [0, ""];
  for await (const page of pagesOf(store, RECENT, "", span)) {
    const summaries = await store.read((transaction) =>
      page.map(([, root]) => summaryOf(transaction, root as string, now)),
    );
    for (const [index, [key]] of page.entries()) {
      const summary = summaries[index];
      const isWanted = summary && matches(summary, query);
      if ((isWanted && sessions.length === limit) || read++ === MOST_READ) return { sessions, next };
      if (isWanted) sessions.push(shortened(summary));
      next = key;
    }
  }
  return { sessions };
}
