import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Webhook as Signer } from "standardwebhooks";
import { secondsNow } from "../runtime/facilities.js";
import type { ApprovalView } from "../runtime/index.js";
import type { Service } from "./service.js";

export interface WebhookOptions {
  readonly url: string;
  /** In base64, with or without `whsec_` before it. */
  readonly secret: string;
  /** Before the first retry. Each later one waits twice as long, up to five minutes. */
  readonly retryMilliseconds?: number;
}

const POLL_MILLISECONDS = 250;
const LONGEST_RETRY_MILLISECONDS = 300_000;
const ATTEMPT_SECONDS = 15;
/** For each ask, until when it is left alone: a server is delivering it, or has. */
const CLAIMS = "announced";

/** Nothing that a model wrote is in it. A receiver that needs the arguments fetches the approval with a token. */
function announcement(manifest: string, approval: ApprovalView): string {
  const { id, session, labels, action, reason, rule, message, approvers, policy, opened, expires } = approval;
  const data = { id, manifest, session, labels, action, reason, rule, message, approvers, policy, opened, expires };
  return JSON.stringify({ type: "approval.requested", timestamp: new Date(opened * 1000).toISOString(), data });
}

function signerOf(secret: string): Signer {
  try {
    return new Signer(secret);
  } catch (cause) {
    throw new Error('The webhook\'s secret must be in base64, with or without "whsec_" before it.', { cause });
  }
}

/** Announces each ask in the store, whichever process opened it, until that succeeds or the ask is no longer pending. */
export class Webhook {
  readonly #service: Service;
  readonly #options: WebhookOptions;
  readonly #signer: Signer;
  readonly #stop = new AbortController();
  readonly #deliveries = new Map<string, Promise<unknown>>();
  #following: Promise<void> | undefined;

  constructor(service: Service, options: WebhookOptions) {
    this.#service = service;
    this.#options = options;
    this.#signer = signerOf(options.secret);
    setMaxListeners(0, this.#stop.signal);
  }

  async start(): Promise<void> {
    const { approvals } = this.#service.runtime;
    const latest = await approvals.latestChange();
    for (const approval of await approvals.list()) this.#announce(approval);
    this.#following = this.#follow(latest);
  }

  /** Forgets the claims that have run out. */
  async sweep(): Promise<void> {
    const { facilities } = this.#service;
    const keys = (await facilities.store.entries(CLAIMS)).map(([key]) => key);
    const now = secondsNow(facilities);
    await facilities.store.transact((transaction) => {
      const claims = transaction.space(CLAIMS);
      for (const key of keys) if ((claims.get(key) as number) <= now) claims.delete(key);
    });
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await this.#following;
    await Promise.all(this.#deliveries.values());
  }

  async #follow(from: number): Promise<void> {
    let latest = from;
    while (await this.#pause(POLL_MILLISECONDS)) {
      // A store that fails denies calls, which says so.
      const changes = await this.#service.runtime.approvals.changedAfter(latest).catch(() => []);
      for (const { entry } of changes) this.#announce(entry);
      latest = changes.at(-1)?.change ?? latest;
    }
  }

  #announce({ id, status }: ApprovalView): void {
    if (status !== "pending" || this.#deliveries.has(id)) return;
    this.#deliveries.set(
      id,
      this.#deliver(id).finally(() => this.#deliveries.delete(id)),
    );
  }

  async #deliver(id: string): Promise<void> {
    const { metrics, log } = this.#service;
    let wait = this.#options.retryMilliseconds ?? 1000;
    for (; ; wait = Math.min(2 * wait, LONGEST_RETRY_MILLISECONDS)) {
      try {
        if (await this.#attempt(id)) return;
      } catch (error) {
        if (this.#stop.signal.aborted) return;
        const { message, cause } = error as Error & { cause?: { code?: string } };
        metrics.webhooks.inc({ result: "failure" });
        log(`The webhook for ${id} failed, and will be tried again: ${JSON.stringify(cause?.code ?? message)}`);
      }
      if (!(await this.#pause(wait))) return;
    }
  }

  /** Whether nothing is left to do. */
  async #attempt(id: string): Promise<boolean> {
    const { runtime, facilities, name, metrics } = this.#service;
    const approval = await runtime.approvals.get(id);
    if (approval?.status !== "pending") return true;
    const now = secondsNow(facilities);
    const claimed = await facilities.store.transact((transaction) => {
      const until = (transaction.space(CLAIMS).get(id) as number | undefined) ?? 0;
      if (until <= now) transaction.space(CLAIMS).set(id, now + ATTEMPT_SECONDS);
      return until;
    });
    if (claimed > now) return claimed === approval.expires;
    let until = 0;
    try {
      await this.#post(`ask_${id}`, announcement(name, approval));
      metrics.webhooks.inc({ result: "success" });
      until = approval.expires;
    } finally {
      await facilities.store.transact((transaction) => transaction.space(CLAIMS).set(id, until));
    }
    return true;
  }

  async #post(id: string, body: string): Promise<void> {
    const time = new Date();
    // Node 20 may collect the signal of `AbortSignal.timeout` while only `AbortSignal.any` holds it.
    const attempt = new AbortController();
    void this.#pause(ATTEMPT_SECONDS * 1000).then(() => attempt.abort(new Error("It was not answered in time.")));
    const response = await fetch(this.#options.url, {
      method: "POST",
      body,
      redirect: "manual",
      signal: attempt.signal,
      headers: {
        "content-type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": String(Math.floor(time.getTime() / 1000)),
        "webhook-signature": this.#signer.sign(id, time, body),
      },
    });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`It was answered with status ${response.status}.`);
  }

  /** False once it is closed. */
  #pause(milliseconds: number): Promise<boolean> {
    return sleep(milliseconds, true, { signal: this.#stop.signal }).catch(() => false);
  }
}
