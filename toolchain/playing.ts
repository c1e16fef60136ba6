import type { Check, Runtime, Session } from "../runtime/index.js";
import { answerAsk } from "./approve.js";
import type { Step } from "./inputs/index.js";
import type { Happening, Live } from "./inputs/live.js";

/** An episode under way: its sessions, and the calls that a later step may come back to. */
export class Playing {
  readonly root: Session;
  readonly #runtime: Runtime;
  readonly #agents = new Map<string, Session>();
  readonly #calls = new Map<number, { readonly session: Session; readonly step: Step; readonly check: Check }>();

  constructor(runtime: Runtime, root: Session) {
    this.#runtime = runtime;
    this.root = root;
  }

  /** One that the episode has not opened is like its parent. */
  async agent(name: string | undefined): Promise<Session> {
    if (name === undefined) return this.root;
    if (!this.#agents.has(name)) this.#agents.set(name, await this.root.spawn());
    return this.#agents.get(name) as Session;
  }

  remember(session: Session, step: Step, check: Check): void {
    this.#calls.set(step.number, { session, step, check });
  }

  /** That of the earlier call which this one is again. */
  idOf({ repeats = 0, retries = 0 }: Live = {}): string | undefined {
    const asked = this.#calls.get(retries)?.check;
    return this.#calls.get(repeats)?.check.id ?? (asked && hasRun(asked) ? asked.id : undefined);
  }

  /** Under another manifest an earlier call may have been decided otherwise, and then this may be nothing. */
  async happen(event: Happening): Promise<void> {
    const runtime = this.#runtime;
    if ("taint" in event) await this.root.taint(event.taint, event.output);
    else if ("resume" in event) await runtime.sessions.resume((await this.agent(event.agent)).id);
    else if ("open" in event) {
      const { open: name, parent, context, ...options } = event;
      if (name === null) return void (await runtime.open({ id: this.root.id, context }));
      this.#agents.set(name, await (await this.agent(parent)).spawn({ ...options, id: this.#agents.get(name)?.id }));
    } else if ("result" in event) {
      const { session, step, check } = this.#calls.get(event.result) ?? {};
      if (session && step && check && hasRun(check))
        await session.record(check.id, { output: step.output, error: step.error, spent: step.spent });
    } else {
      const { check } = this.#calls.get("approve" in event ? event.approve : event.reject) ?? {};
      if (!check?.approval || (await runtime.approvals.get(check.approval))?.status !== "pending") return;
      await answerAsk(runtime, check, "approve" in event ? "approve" : "reject", "remember" in event && event.remember);
    }
  }
}

/** An `ask` with no approval is one that the host has put to its user. */
export function hasRun({ verdict, approval }: Check): boolean {
  return verdict === "allow" || (verdict === "ask" && !approval);
}
