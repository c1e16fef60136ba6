import { randomBytes } from "node:crypto";
import { refuseUnknownOptions } from "../../ir/options.js";
import { sha256 } from "../digest.js";
import { logEvent, secondsNow, transactLogged } from "../facilities.js";
import { prepareStore, StoredSession } from "../registry.js";
import type { Transaction } from "../stores/store.js";
import { addApprover, approverByDigest, refuseEnrolledUsers, removeApprover } from "./approvers.js";
import { ApprovalReader } from "./reader.js";
import { APPROVALS, type Approval, type Approver, readApproval, removeApproval, writeApproval } from "./record.js";
import { remember } from "./remembered.js";
import { isUser, personKey, rolesFilled, THE_USER, USER_ROLE } from "./roles.js";
import { type OpenApproval, viewOfOpen } from "./view.js";

export const MAX_NOTE_LENGTH = 2000;

export interface AnswerOptions {
  /** For the agent, which reads it in the decision when it tries the call again. */
  readonly note?: string;
}

/** The approval is not open, or this person may not answer it. */
export class ApprovalRefused extends Error {
  override readonly name = "ApprovalRefused";
  /** Whether there is no such thing, it is answered already, or the fault lies with who answers. */
  readonly kind: "unknown" | "answered" | "person";

  constructor(message: string, kind: ApprovalRefused["kind"] = "person") {
    super(message);
    this.kind = kind;
  }
}

function identify(transaction: Transaction, credential: string): Approver {
  const approver = approverByDigest(transaction, sha256(credential.trim()));
  if (!approver) throw new ApprovalRefused("The credential is not that of an enrolled approver.");
  return approver;
}

/** Who gives an answer. With no credential it is the user, where the approval names them, or else anyone. */
function answerer(
  transaction: Transaction,
  { approvers }: Approval,
  credential: string | undefined,
): Approver | undefined {
  const person = credential ? identify(transaction, credential) : undefined;
  if (approvers.length === 0) return person;
  if (!person && approvers.includes(USER_ROLE)) return THE_USER;
  const roles = approvers.filter((role) => role !== USER_ROLE);
  if (roles.length === 0)
    throw new ApprovalRefused("Only the user can answer this, and with no approver's credential.");
  if (person?.roles.some((role) => roles.includes(role))) return person;
  throw new ApprovalRefused(`This needs the credential of a person with a role among: ${roles.join(", ")}.`);
}

function takeBack(transaction: Transaction, id: string, name: string): void {
  const approval = readApproval(transaction, id);
  if (!approval || approval.status === "rejected") return;
  const approvedBy = approval.approvedBy.filter(
    (person) => isUser(person) || personKey(person.name) !== personKey(name),
  );
  if (approvedBy.length === approval.approvedBy.length) return;
  writeApproval(transaction, { ...approval, approvedBy, status: "pending" });
}

function approvedWith(approval: Approval, person: Approver | undefined): Approval {
  const { approvers, callers } = approval;
  const approvedBy = person ? [...approval.approvedBy, person] : approval.approvedBy;
  if (person === THE_USER) {
    if (approval.approvedBy.some(isUser)) throw new ApprovalRefused("The user has approved already.", "answered");
  } else if (person && approvers.length > 0) {
    const isPerson = (name: string): boolean => personKey(name) === personKey(person.name);
    if (callers.some(isPerson)) throw new ApprovalRefused(`${person.name} made this call, so cannot approve it.`);
    if (approval.approvedBy.some((other) => !isUser(other) && isPerson(other.name))) {
      throw new ApprovalRefused(`${person.name} has approved already, and each role needs a different person.`);
    }
    if (rolesFilled(approvers, approvedBy) < approvedBy.length) {
      throw new ApprovalRefused(`${person.name} has no role that this call still needs.`);
    }
  }
  return { ...approval, approvedBy, status: approvedBy.length >= approvers.length ? "approved" : "pending" };
}

/** The people's side of an `ask`. An approved call passes when the agent next tries it, under any id, once. */
export class Approvals extends ApprovalReader {
  /** Whose credential this is. */
  async identify(credential: string): Promise<Approver> {
    return structuredClone(await this.facilities.store.read((transaction) => identify(transaction, credential)));
  }

  /**
   * An approval that names roles needs the credential of a person who has one. Any other needs none, and the user's
   * answer comes with none. With `remember`, the values that were not vouched for pass for the rest of the session.
   */
  async approve(
    id: string,
    credential?: string,
    options: AnswerOptions & { readonly remember?: boolean } = {},
  ): Promise<OpenApproval> {
    refuseUnknownOptions("approve", options, { remember: true, note: true });
    return this.#answer("approve", id, credential, options, (approval, person) => {
      const isRemembered = options.remember === true && approval.reason === "UNVOUCHED_ARGUMENT";
      return { ...approvedWith(approval, person), ...(isRemembered && { remember: true }) };
    });
  }

  /** The same call is then denied until the approval expires. With `once` it is closed, and the call would ask anew. */
  async reject(
    id: string,
    credential?: string,
    options: AnswerOptions & { readonly once?: boolean } = {},
  ): Promise<OpenApproval> {
    refuseUnknownOptions("reject", options, { note: true, once: true });
    const rejected = await this.#answer("reject", id, credential, options, (approval, person) => ({
      ...approval,
      status: "rejected",
      ...(person && { rejectedBy: person }),
    }));
    if (options.once !== true) return rejected;
    await this.facilities.store.transact((transaction) => {
      if (readApproval(transaction, id)?.id === id) removeApproval(transaction, id);
    });
    return { ...rejected, open: false, secondsLeft: 0 };
  }

  /** Gives the person's credential, of which only a digest is kept. Any earlier one of theirs stops working. */
  async enroll(name: string, roles: readonly string[]): Promise<string> {
    if (personKey(name) === "" || roles.length === 0) throw new Error("An approver needs a name and a role.");
    if (roles.includes(USER_ROLE)) {
      throw new ApprovalRefused(
        `The role "${USER_ROLE}" is the person in the conversation, so nobody is enrolled in it.`,
      );
    }
    const credential = `ahc_${randomBytes(32).toString("base64url")}`;
    const add = (transaction: Transaction): void => {
      prepareStore(transaction);
      addApprover(transaction, { name, roles }, credential);
    };
    await transactLogged(this.facilities, add, "enroll", () => ({ person: name, roles }));
    return credential;
  }

  /** It also takes back the person's agreement to every call that has yet to run. */
  async revoke(name: string): Promise<void> {
    const { store } = this.facilities;
    if (!(await store.transact((transaction) => removeApprover(transaction, name)))) {
      throw new ApprovalRefused(`No approver is called ${JSON.stringify(name)}.`, "unknown");
    }
    const ids = (await store.entries(APPROVALS)).map(([, approval]) => (approval as unknown as Approval).id);
    await store.transact((transaction) => {
      for (const id of ids) takeBack(transaction, id, name);
    });
    await logEvent(this.facilities, "revoke", { person: name });
  }

  async #answer(
    event: string,
    id: string,
    credential: string | undefined,
    { note }: AnswerOptions,
    change: (approval: Approval, person: Approver | undefined) => Approval,
  ): Promise<OpenApproval> {
    if (note != null && !(typeof note === "string" && note.length <= MAX_NOTE_LENGTH)) {
      throw new RangeError(`A note is text of at most ${MAX_NOTE_LENGTH} characters.`);
    }
    const now = secondsNow(this.facilities);
    const answered = (transaction: Transaction): { approval: Approval; person?: Approver } => {
      const approval = readApproval(transaction, id);
      if (approval?.id !== id || now >= approval.expires) {
        throw new ApprovalRefused(
          `There is no open approval ${JSON.stringify(id)}. It may be used or expired.`,
          "unknown",
        );
      }
      const person = answerer(transaction, approval, credential);
      if (approval.status !== "pending") throw new ApprovalRefused(`${id} is ${approval.status} already.`, "answered");
      const notes = [approval.note, note?.trim()].filter(Boolean).join("\n");
      return { approval: { ...change(approval, person), answered: now, ...(notes && { note: notes }) }, person };
    };
    // Logged first, as not every store can take back an answer that the log then refuses.
    const { store } = this.facilities;
    await refuseEnrolledUsers(store);
    const { approval, person } = await store.read(answered);
    const { session, action, rule, policy } = approval;
    const fields = { approval: id, person: person?.name, session, action, rule, policy, remember: approval.remember };
    await logEvent(this.facilities, event, fields);
    return store.transact((transaction) => {
      const current = answered(transaction).approval;
      writeApproval(transaction, current);
      if (current.status === "approved" && current.memo) {
        const state = StoredSession.find(transaction, session).enter(transaction, now);
        remember(state, policy, current.memo, current.approvedBy);
      }
      return viewOfOpen(current, now);
    });
  }
}
