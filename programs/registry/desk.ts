import type { Policy } from "../../ir/policy.js";
import { approverByDigest } from "../../runtime/approvals/approvers.js";
import { Approvals } from "../../runtime/approvals/desk.js";
import type { Approver } from "../../runtime/approvals/record.js";
import { personKey } from "../../runtime/approvals/roles.js";
import { sha256 } from "../../runtime/digest.js";
import { type Facilities, logEvent, secondsNow } from "../../runtime/facilities.js";
import { digestOf, type RegisteredProgram } from "./entry.js";
import { ProgramRefused, type Registry } from "./registry.js";
import { signed } from "./signature.js";
import { areEnough, PROGRAMS } from "./status.js";

export interface Act {
  /** That of an enrolled approver. */
  readonly credential: string;
  readonly note?: string;
  /** The digest, or its first 12 characters, of the program as the person saw it. It must still be that. */
  readonly digest?: string;
}

const SHORTEST_DIGEST = 12;

/** The people's side of the registry. Each step is logged before it takes effect, except a revocation. */
export class ProgramDesk {
  readonly #registry: Registry;
  readonly #facilities: Facilities;
  readonly #policy: Policy | undefined;

  constructor(registry: Registry, facilities: Facilities, policy?: Policy) {
    this.#registry = registry;
    this.#facilities = facilities;
    this.#policy = policy;
  }

  /** Says that the person has read the program as it now is, and agrees to it. */
  async review(name: string, act: Act): Promise<RegisteredProgram> {
    const { entry, done } = await this.#begin(name, act);
    const digest = digestOf(entry);
    await this.#log("review", entry, done.by);
    await this.#facilities.store.transact((transaction) =>
      transaction.space(PROGRAMS).set(reviewKey(digest, done.by), sha256(act.credential.trim())),
    );
    const others = entry.reviews.filter((review) => review.digest === digest && review.by !== done.by);
    return this.#registry.save({ ...entry, reviews: [...others, { ...done, digest }] });
  }

  /** Signs the program, its tools and its reviewers with this user's key. */
  async accept(name: string, act: Act & { readonly expires?: Date }): Promise<RegisteredProgram> {
    const { entry, done } = await this.#begin(name, act);
    if (entry.closed) throw new ProgramRefused(`${name} was ${entry.closed.as}. Propose it anew.`);
    if (act.expires && !(act.expires > new Date(done.at))) throw new ProgramRefused("It must expire in the future.");
    const reviewers = await this.#reviewersOf(entry);
    if (!areEnough(reviewers, this.#policy)) {
      const roles = this.#policy?.programs?.reviewers.join(", ");
      const who = roles ? `a different person for each of: ${roles}` : "an enrolled approver";
      throw new ProgramRefused(`${name}, as it is now, needs a review by ${who}.`);
    }
    const acceptance = signed(entry, { ...done, expires: act.expires?.toISOString(), reviewers });
    await this.#log("accept", entry, done.by);
    return this.#registry.save({ ...entry, acceptance });
  }

  /** Closes a program for good. One that was accepted is thereby revoked, even if its files are put back. */
  async close(name: string, act: Act): Promise<RegisteredProgram> {
    const { entry, done } = await this.#begin(name, act);
    const { acceptance, reviews } = entry;
    await this.#facilities.store.transact((transaction) => {
      const programs = transaction.space(PROGRAMS);
      if (acceptance) programs.set(`revoked:${acceptance.signature}`, true);
      for (const { digest, by } of reviews) programs.delete(reviewKey(digest, by));
    });
    const as = acceptance || entry.closed?.as === "revoked" ? "revoked" : "rejected";
    const closed = this.#registry.save({ ...entry, acceptance: undefined, closed: { ...done, as } });
    await this.#log(acceptance ? "revoke" : "reject", entry, done.by);
    return closed;
  }

  async #begin(name: string, { credential, note, digest }: Act) {
    const { name: by } = await new Approvals(this.#facilities).identify(credential);
    const entry = this.#registry.read(name);
    if (digest !== undefined && !(digest.length >= SHORTEST_DIGEST && digestOf(entry).startsWith(digest))) {
      throw new ProgramRefused(`${name} does not have that digest, so it is not the program that you read.`);
    }
    return { entry, done: { by, at: new Date(secondsNow(this.#facilities) * 1000).toISOString(), note } };
  }

  /** A review counts if the store has it too, and the credential that gave it still works. */
  async #reviewersOf(entry: RegisteredProgram): Promise<{ name: string; roles: string[] }[]> {
    const keys = new Set(entry.reviews.map(({ by }) => reviewKey(digestOf(entry), by)));
    const people = await this.#facilities.store.read((transaction) =>
      [...keys].flatMap((key): Approver | [] => {
        const credential = transaction.space(PROGRAMS).get(key) as string | undefined;
        return (credential && approverByDigest(transaction, credential)) || [];
      }),
    );
    return people.map(({ name, roles }) => ({ name, roles: [...roles] }));
  }

  #log(verb: string, entry: RegisteredProgram, person: string): Promise<void> {
    return logEvent(this.#facilities, `program-${verb}`, { program: entry.name, digest: digestOf(entry), person });
  }
}

function reviewKey(digest: string, name: string): string {
  return `review:${digest}:${personKey(name)}`;
}
