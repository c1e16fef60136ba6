// One use of a tool may be several calls, each under several manifests. All of them must pass at once.

import { randomUUID } from "node:crypto";
import type { Policy } from "../../ir/policy.js";
import { waitsOnlyForUser } from "../../runtime/approvals/roles.js";
import type { CallResult, Check, ToolCall } from "../../runtime/call.js";
import { StoredSession } from "../../runtime/registry.js";
import type { Runtime } from "../../runtime/runtime.js";
import { fingerprint } from "../../runtime/session/fingerprint.js";
import type { Session } from "../../runtime/session/session.js";
import type { Json, State } from "../../runtime/state.js";
import type { Store, Transaction } from "../../runtime/stores/store.js";
import type { AgentCall, ToolUse } from "../agents/agent.js";
import { approveForUser, exposureOf } from "../approve.js";
import { isRefused, type JudgedCall } from "./answer.js";

const ID_SHOWN = 200;
const MOST_RUNNING = 16;
const STALL_MILLISECONDS = 3_600_000;

/** One manifest at work on a session. */
export interface SessionGuard {
  readonly runtime: Runtime;
  readonly session: Session;
  /** Those of the use that it judges. */
  readonly calls: readonly AgentCall[];
  prepare(call: AgentCall): ToolCall;
}

interface GuardedUse extends ToolUse {
  readonly digest: string;
  readonly guards: readonly SessionGuard[];
  readonly store: Store;
}

/** A use of which some calls have passed, while others wait for approvals. */
type Stall = {
  readonly id: string;
  readonly time: number;
  /** What the sessions had read by then. */
  readonly exposure: string;
  /** Two manifests ask the same of the user, whose answer to the first holds for the second. */
  readonly twins: readonly (readonly [string, string])[];
};

/** What the session keeps of the uses that have the same tool and arguments. */
type UseNote = {
  readonly stall?: Stall;
  /** The ids that await a result, where the agent gives none or another. */
  readonly running?: readonly string[];
};

/** The same for the events before and after one use. */
export function digestOf({ subAgent = "", calls }: ToolUse): string {
  const digests = calls.map(({ tool, args, workdir = "" }) => fingerprint({ tool, args, context: { workdir } }));
  return `${fingerprint({ tool: subAgent, args: { digests } })}`;
}

/** Some gateways give many calls one id. With the digest each is decided by itself, and gets its own result. */
function callId(id: string, { tool, args }: AgentCall): string {
  const digest = fingerprint({ tool, args, context: { id } });
  return typeof digest === "string" ? `${id.slice(0, ID_SHOWN)}:${digest.slice(0, 16)}` : id;
}

/** A repeated call keeps its verdict, which may be from before the session read something else. */
async function mayBeStale({ repeated, action }: Check, session: Session, { actions }: Policy): Promise<boolean> {
  if (!repeated) return false;
  const own = actions.find(({ name }) => name === action)?.output.channel;
  return (await session.status()).taint.some((channel) => channel !== own);
}

function areTwins({ call, check }: JudgedCall, other: JudgedCall): boolean {
  const isForUser = ({ approval, approvers = [] }: Check): boolean => Boolean(approval) && waitsOnlyForUser(approvers);
  const isSame = call === other.call && check.rule === other.check.rule && check.message === other.check.message;
  return isSame && isForUser(check) && isForUser(other.check);
}

const guardsOf = ({ guards }: GuardedUse, call: AgentCall): SessionGuard[] =>
  guards.filter(({ calls }) => calls.includes(call));

const isSingle = ({ calls, guards }: GuardedUse): boolean => calls.length * guards.length === 1;

const spaceOf = ({ session }: GuardedUse, transaction: Transaction): State =>
  transaction.space(StoredSession.find(transaction, session).space);

async function readNote(use: GuardedUse): Promise<UseNote> {
  if (isSingle(use) && use.id) return {};
  return ((await use.store.read((transaction) => spaceOf(use, transaction).get(`hook:${use.digest}`))) ??
    {}) as UseNote;
}

async function writeNote(use: GuardedUse, { stall, running = [] }: UseNote): Promise<void> {
  await use.store.transact((transaction) => {
    const [session, key] = [spaceOf(use, transaction), `hook:${use.digest}`];
    if (stall || running.length > 0) session.set(key, { ...(stall && { stall }), running } as Json);
    else session.delete(key);
  });
}

const exposureIn = ({ guards }: GuardedUse): Promise<string> => exposureOf(guards.map(({ session }) => session));

/** Undefined if what passed then may no longer. */
async function takeUp(use: GuardedUse, stall: Stall): Promise<Stall | undefined> {
  const { runtime } = use.guards[0] as SessionGuard;
  for (const [first, approval] of stall.twins) {
    if ((await runtime.approvals.get(first))?.status === "approved") await approveForUser(runtime, { approval });
  }
  const holds = Date.now() - stall.time < STALL_MILLISECONDS && stall.exposure === (await exposureIn(use));
  return holds ? stall : undefined;
}

/** Throws on a fault. With `runsAnyway`, the calls after a denied one are decided too. */
export async function checkUse(use: GuardedUse, hostAsks: boolean, runsAnyway: boolean): Promise<JudgedCall[]> {
  const note = await readNote(use);
  const stall = note.stall && (await takeUp(use, note.stall));
  // Under the id of the stalled attempt, the calls that passed then are not charged, or asked about, again.
  const id = stall?.id ?? use.id ?? randomUUID();
  const findings: JudgedCall[] = [];
  const options = { hostAsks, asksOnce: true };
  for (const call of use.calls) {
    if (!runsAnyway && findings.some(isRefused)) break;
    for (const { runtime, session, prepare } of guardsOf(use, call)) {
      const prepared = prepare(call);
      let check = await session.check({ ...prepared, id: callId(id, call) }, options);
      if (!stall && (await mayBeStale(check, session, runtime.policy))) check = await session.check(prepared, options);
      if (check.reason === "ENGINE_ERROR") throw new Error(check.message);
      findings.push({ call, check });
    }
  }

  const firsts = findings.map((finding) => findings.find((first) => areTwins(first, finding)) ?? finding);
  const isDenied = !runsAnyway && findings.some(isRefused);
  const waits = !runsAnyway && !isDenied && findings.some(({ check }) => check.approval);
  if (waits && !isSingle(use)) {
    const twins = findings.flatMap(({ check }, index) => {
      const first = firsts[index]?.check.approval;
      return first && check.approval && first !== check.approval ? [[first, check.approval] as const] : [];
    });
    const time = stall?.time ?? Date.now();
    await writeNote(use, { running: note.running, stall: { id, time, exposure: await exposureIn(use), twins } });
  } else if (!waits && !isDenied && id !== use.id) {
    await writeNote(use, { running: [...(note.running ?? []), id].slice(-MOST_RUNNING) });
  } else if (note.stall) await writeNote(use, { running: note.running });
  return [...new Set(firsts)];
}

export async function recordUse(use: GuardedUse, result: CallResult): Promise<void> {
  const note = await readNote(use);
  // The latest, as an earlier one may be a call that the user refused, which has no result.
  const id = note.running?.at(-1) ?? use.id ?? "";
  for (const call of use.calls) {
    const { tool, args } = call;
    for (const { session } of guardsOf(use, call)) await session.record({ id: callId(id, call), tool, args }, result);
  }
  if (note.running?.length) await writeNote(use, { stall: note.stall, running: note.running.slice(0, -1) });
}
