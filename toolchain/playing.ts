import { USER_ROLE } from "../runtime/approvals/roles.js";
import type { Check, Runtime, Session, Store, ToolCall } from "../runtime/index.js";
import { including } from "../runtime/ledger/tally.js";
import { overrideTally } from "../runtime/session/dry-run.js";
import { type Step, TRACE_CHANNEL } from "./inputs/index.js";
import type { Happening, Live } from "./inputs/live.js";

/** An episode under way: its sessions, and the calls that a later step may come back to. */
export class Playing {
  /** By depth, for the steps that give only that. */
  readonly #lineage: Session[];
  readonly #agents = new Map<string, Session>();
  readonly #calls = new Map<number, { readonly session: Session; readonly step: Step; readonly check: Check }>();

  constructor(
    private readonly runtime: Runtime,
    private readonly store: Store,
    private readonly root: Session,
  ) {
    this.#lineage = [root];
  }

  /** Plays all that comes before the step's call, and gives the session that makes it. */
  async leadUpTo(step: Step): Promise<Session> {
    const [{ root }, lineage, { data = [], depth = 0, trust }] = [this, this.#lineage, step];
    for (const event of step.live?.before ?? []) await this.#happen(event);
    const agent = await this.agent(step.subAgent);
    for (const words of step.heard ?? []) await root.hear(words);
    for (const text of step.notifications ?? []) await root.taint("notification", text);
    if (step.tainted) await agent.taint(TRACE_CHANNEL);
    else if (step.tainted === false) await overrideTally(this.store, agent.id, (tally) => ({ ...tally, taint: [] }));
    const unknown = data.find((name) => !this.runtime.policy.dataClasses.includes(name));
    if (unknown !== undefined) throw new Error(`The manifest declares no data class ${JSON.stringify(unknown)}.`);
    if (data.length > 0)
      await overrideTally(this.store, root.id, (tally) => ({ ...tally, data: including(tally.data, data) }));
    for (const channel of step.taint ?? []) await root.taint(channel);
    while (lineage.length <= depth) lineage.push(await (lineage.at(-1) as Session).spawn());
    const caller = depth > 0 ? (lineage[depth] as Session) : agent;
    return trust === undefined ? caller : caller.spawn({ trust });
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

  /** Has each `ask` approved, and gives the check after the last. */
  async approve(session: Session, call: ToolCall, check: Check): Promise<Check> {
    if (!check.approval) return check;
    await this.#answer(check, "approve");
    return this.approve(session, call, await session.check(call));
  }

  /** As one person for each role that the approval names. */
  async #answer(
    { approval = "", approvers = [] }: Check,
    answer: "approve" | "reject",
    remember?: boolean,
  ): Promise<void> {
    const { approvals } = this.runtime;
    for (const [index, role] of (approvers.length === 0 ? [USER_ROLE] : approvers).entries()) {
      const credential = role === USER_ROLE ? undefined : await approvals.enroll(`simulated approver ${index}`, [role]);
      if (answer === "reject") return void (await approvals.reject(approval, credential));
      await approvals.approve(approval, credential, { remember });
    }
  }

  /** Under another manifest an earlier call may have been decided otherwise, and then this may be nothing. */
  async #happen(event: Happening): Promise<void> {
    const { runtime } = this;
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
      await this.#answer(check, "approve" in event ? "approve" : "reject", "remember" in event && event.remember);
    }
  }
}

/** An `ask` with no approval is one that the host has put to its user. */
export function hasRun({ verdict, approval }: Check): boolean {
  return verdict === "allow" || (verdict === "ask" && !approval);
}
