import { ApprovalRefused, type Approvals, type ApprovalView, type SessionOptions } from "../../runtime/index.js";
import { type ConnectOptions, type Send, ServerError, sender } from "./http.js";
import { RemoteSession } from "./session.js";

const LONGEST_WAIT_SECONDS = 30;
const REFUSALS: Partial<Record<string, ApprovalRefused["kind"]>> = {
  not_found: "unknown",
  already_answered: "answered",
  forbidden: "person",
};

type AnsweredApproval = Awaited<ReturnType<Approvals["approve"]>>;

/** What the agent's token may do with approvals. It answers only for the user, and approves only where `approvers` names them. */
interface RemoteApprovals extends Pick<Approvals, "get" | "reject"> {
  /** Gives it once it is no longer pending, or the time is up. */
  wait(id: string, options?: { readonly seconds?: number }): Promise<ApprovalView | undefined>;
  approve(id: string): Promise<AnsweredApproval>;
}

function remoteApprovals(send: Send): RemoteApprovals {
  const pathOf = (id: string): string => `approvals/${encodeURIComponent(id)}`;
  const refuse = (error: unknown): never => {
    const kind = error instanceof ServerError && REFUSALS[error.code];
    throw kind ? new ApprovalRefused((error as Error).message, kind) : error;
  };
  const find = (id: string, seconds: number): Promise<ApprovalView | undefined> =>
    send<ApprovalView>("GET", pathOf(id), undefined, seconds).catch((error: unknown) =>
      error instanceof ServerError && error.code === "not_found" ? undefined : refuse(error),
    );
  return {
    async get(id) {
      const approval = await find(id, 0);
      return approval?.open ? (approval as AnsweredApproval) : undefined;
    },
    async wait(id, { seconds = Number.POSITIVE_INFINITY } = {}) {
      const deadline = performance.now() + seconds * 1000;
      for (;;) {
        const left = Math.max(0, deadline - performance.now()) / 1000;
        const approval = await find(id, Math.min(left, LONGEST_WAIT_SECONDS));
        if (approval?.status !== "pending" || performance.now() >= deadline) return approval;
      }
    },
    approve: (id) => send<AnsweredApproval>("POST", `${pathOf(id)}/approve`).catch(refuse),
    reject: (id, _credential, options = {}) =>
      send<AnsweredApproval>("POST", `${pathOf(id)}/reject`, JSON.stringify(options)).catch(refuse),
  };
}

/** A server, in the place of a runtime. */
export interface Client {
  readonly approvals: RemoteApprovals;
  /** The server picks the id. */
  open(options?: Omit<SessionOptions, "id" | "idleSeconds">): Promise<RemoteSession>;
  /** Opens a session that must exist. */
  resume(id: string): Promise<RemoteSession>;
}

export function connect(options: ConnectOptions = {}): Client {
  const send = sender(options);
  return {
    approvals: remoteApprovals(send),
    open: async (opening = {}) => RemoteSession.of(send, await send("POST", "sessions", JSON.stringify(opening))),
    async resume(id) {
      const session = new RemoteSession(send, id);
      await session.status();
      return session;
    },
  };
}
