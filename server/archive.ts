import type { Policy } from "../ir/policy.js";
import { textToPolicy } from "../ir/serialise.js";
import { type Facilities, secondsNow } from "../runtime/facilities.js";
import type { Json } from "../runtime/state.js";
import { Problem } from "./problem.js";

const INDEX = "policies";
const TEXTS = "policy-texts";
const ROLLBACK = "rollback";
const SHADOW = "shadow";

/** `file` is relative to the root manifest's folder, as a rule's is. */
export type SourceText = { readonly file: string; readonly text: string };

/** The times are when it was put in force, in seconds since 1970. */
export type KeptPolicy = {
  readonly name: string;
  readonly hash: string;
  readonly firstRun: number;
  readonly lastRun: number;
};

/** `to` is in force in place of `from`, which the manifest's file gave. */
export type Rollback = { readonly from: string; readonly to: string };

/** An edit that runs in the shadow. `version` is that of the file which it began from. */
export type ShadowEdit = { readonly text: string; readonly version: string; readonly hash: string };

/** Each policy that a server has run, by hash, in its store. */
export class PolicyArchive {
  readonly #facilities: Facilities;

  constructor(facilities: Facilities) {
    this.#facilities = facilities;
  }

  /** Notes that a policy is put in force. Without `sources`, those that were kept for it stay. */
  async keep(policy: Policy, sources: readonly SourceText[] | undefined, rollback?: Rollback): Promise<void> {
    const { name, hash } = policy;
    const [now, ir] = [secondsNow(this.#facilities), JSON.stringify(policy)];
    await this.#facilities.store.transact((transaction) => {
      const [index, texts] = [transaction.space(INDEX), transaction.space(TEXTS)];
      const firstRun = (index.get(hash) as KeptPolicy | undefined)?.firstRun ?? now;
      index.set(hash, { name, hash, firstRun, lastRun: now });
      texts.set(`ir:${hash}`, ir);
      if (sources) texts.set(`sources:${hash}`, sources as Json);
      if (rollback) texts.set(ROLLBACK, rollback);
      else texts.delete(ROLLBACK);
    });
  }

  /** The latest to have been put in force comes first. */
  async list(): Promise<KeptPolicy[]> {
    const entries = await this.#facilities.store.entries(INDEX);
    return entries.map(([, kept]) => kept as KeptPolicy).sort((a, b) => b.lastRun - a.lastRun);
  }

  /** By its hash, or by at least 8 digits that only its hash begins with. */
  async find(hash: string): Promise<KeptPolicy> {
    const found = hash.length < 8 ? [] : (await this.list()).filter((kept) => kept.hash.startsWith(hash));
    if (found.length === 1) return found[0] as KeptPolicy;
    throw new Problem("not_found", `No one policy with the hash ${JSON.stringify(hash)} has run here.`);
  }

  async policy(hash: string): Promise<Policy> {
    return textToPolicy((await this.#text(`ir:${hash}`)) as string);
  }

  async sources(hash: string): Promise<readonly SourceText[]> {
    return ((await this.#text(`sources:${hash}`)) as SourceText[] | undefined) ?? [];
  }

  async rollback(): Promise<Rollback | undefined> {
    return (await this.#text(ROLLBACK)) as Rollback | undefined;
  }

  /** Without an edit, notes that none runs. */
  async keepShadow(edit?: ShadowEdit, policy?: Policy): Promise<void> {
    const ir = JSON.stringify(policy);
    await this.#facilities.store.transact((transaction) => {
      const texts = transaction.space(TEXTS);
      if (edit) {
        texts.set(SHADOW, edit);
        texts.set(`ir:${edit.hash}`, ir);
      } else texts.delete(SHADOW);
    });
  }

  async shadow(): Promise<ShadowEdit | undefined> {
    return (await this.#text(SHADOW)) as ShadowEdit | undefined;
  }

  async #text(key: string): Promise<Json | undefined> {
    return this.#facilities.store.read((transaction) => transaction.space(TEXTS).get(key));
  }
}
