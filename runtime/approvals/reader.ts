import { setTimeout as sleep } from "node:timers/promises";
import { refuseUnknownOptions } from "../../ir/options.js";
import { type Facilities, secondsNow } from "../facilities.js";
import { prepareStore } from "../registry.js";
import { refuseEnrolledUsers } from "./approvers.js";
import { latestChange, type Numbered, readEntries } from "./journal.js";
import { APPROVALS, type Approval, type PastApproval, removeApproval } from "./record.js";
import { type ApprovalFilter, type ApprovalView, matches, type OpenApproval, readView, viewOfOpen } from "./view.js";

const POLL_MILLISECONDS = 100;
const PAGE_SIZE = 200;
const FILTERS = { status: true, session: true, tool: true, rule: true, role: true, since: true, where: true } as const;

export interface ApprovalQuery extends ApprovalFilter {
  /** For past approvals, 100 by default. */
  readonly limit?: number;
  /** The `next` of the page before. */
  readonly cursor?: string;
}

export interface ApprovalPage {
  readonly approvals: ApprovalView[];
  readonly next?: string;
}

/** Reads approvals, whichever process opens or answers them. */
export class ApprovalReader {
  protected readonly facilities: Facilities;
  #poll: Promise<number> | undefined;

  constructor(facilities: Facilities) {
    this.facilities = facilities;
  }

  /** Those that are neither used nor expired, oldest first. */
  async list(): Promise<OpenApproval[]> {
    const { store } = this.facilities;
    await refuseEnrolledUsers(store);
    const now = secondsNow(this.facilities);
    const all = (await store.entries(APPROVALS)).map(([, approval]) => approval as unknown as Approval);
    await store.transact((transaction) => {
      prepareStore(transaction);
      for (const { id, expires } of all) if (now >= expires) removeApproval(transaction, id);
    });
    const open = all.filter(({ expires }) => now < expires).sort((a, b) => a.opened - b.opened);
    return open.map((approval) => viewOfOpen(approval, now));
  }

  /** Undefined once it is used or expired. */
  async get(id: string): Promise<OpenApproval | undefined> {
    const approval = await this.find(id);
    return approval?.open ? (approval as OpenApproval) : undefined;
  }

  /** An open approval or a past one. */
  async find(id: string): Promise<ApprovalView | undefined> {
    const now = secondsNow(this.facilities);
    return this.facilities.store.read((transaction) => readView(transaction, id, now));
  }

  /** Open and pending ones come oldest first. With any other `status` the latest to change is first. */
  async search(query: ApprovalQuery = {}): Promise<ApprovalPage> {
    refuseUnknownOptions("search", query, { ...FILTERS, limit: true, cursor: true });
    const { status = "open", limit, cursor } = query;
    if (cursor !== undefined && !/^\d{1,15}$/.test(cursor)) throw new RangeError("The cursor is not that of a page.");
    if (status !== "open" && status !== "pending") return this.#searchJournal(query);
    const all = (await this.list()).filter((approval) => matches(approval, query));
    const start = Number(cursor ?? 0);
    const end = start + (limit ?? all.length);
    return { approvals: all.slice(start, end), next: end < all.length ? String(end) : undefined };
  }

  /** As `find`, once the approval is no longer pending, `seconds` have passed or `signal` is aborted. */
  async wait(
    id: string,
    options: { readonly seconds?: number; readonly signal?: AbortSignal } = {},
  ): Promise<ApprovalView | undefined> {
    refuseUnknownOptions("wait", options, { seconds: true, signal: true });
    const { seconds = Number.POSITIVE_INFINITY, signal } = options;
    const deadline = performance.now() + seconds * 1000;
    let approval = await this.find(id);
    let seen: number | undefined;
    while (approval?.status === "pending" && performance.now() < deadline && !signal?.aborted) {
      const latest = await this.#nextPoll();
      if (latest !== seen || secondsNow(this.facilities) >= approval.expires) approval = await this.find(id);
      seen = latest;
    }
    return seen === undefined ? approval : this.find(id);
  }

  /** The number of the latest change to any approval. */
  async latestChange(): Promise<number> {
    return this.facilities.store.read(latestChange);
  }

  /** Some of the approvals that have changed since, as they stand now, oldest change first. */
  async changedAfter(after: number): Promise<Numbered<ApprovalView>[]> {
    return (await this.latestChange()) > after ? this.#page({ after }) : [];
  }

  async #searchJournal({ limit = 100, cursor, ...filter }: ApprovalQuery): Promise<ApprovalPage> {
    const found: Numbered<ApprovalView>[] = [];
    let before = cursor === undefined ? undefined : Number(cursor);
    do {
      const page = await this.#page({ before });
      found.push(...page.filter(({ entry }) => matches(entry, filter)));
      before = page.at(-1)?.change;
    } while (before !== undefined && found.length <= limit);
    const next = found.length > limit ? String(found[limit - 1]?.change) : undefined;
    return { approvals: found.slice(0, limit).map(({ entry }) => entry), next };
  }

  async #page(range: { readonly after?: number; readonly before?: number }): Promise<Numbered<ApprovalView>[]> {
    const { store } = this.facilities;
    const now = secondsNow(this.facilities);
    const page = await readEntries<PastApproval>(store, { ...range, limit: PAGE_SIZE });
    return store.read((transaction) =>
      page.flatMap(({ change, entry: { id } }) => {
        const entry = readView(transaction, id, now);
        return entry ? { change, entry } : [];
      }),
    );
  }

  /** All who wait share one read of the store. */
  #nextPoll(): Promise<number> {
    this.#poll ??= sleep(POLL_MILLISECONDS).then(() => {
      this.#poll = undefined;
      return this.latestChange();
    });
    return this.#poll;
  }
}
