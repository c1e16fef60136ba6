import { createHmac, randomBytes } from "node:crypto";
import { sha256 } from "../runtime/digest.js";
import { isSameSecret } from "./tokens.js";

export const SIGN_IN_ROLES = ["operator", "viewer"] as const;
export type SignInRole = (typeof SIGN_IN_ROLES)[number];

const CODE_SECONDS = 15 * 60;
const TOKEN_SECONDS = 12 * 3600;
const MOST_CODES = 1000;
const TOKEN = /^(ahcs\.(operator|viewer)\.(\d+)\.[\w-]+)\.([\w-]+)$/;

export interface Grant {
  readonly role: SignInRole;
  /** Seconds since 1970. */
  readonly expires: number;
}

/**
 * One-time codes, and the tokens that a browser gets for them. A token is signed with the operator's, so it outlives a
 * restart, and ends when that is changed.
 */
export class SignIn {
  readonly #key: string;
  readonly #clock: () => number;
  /** By digest, oldest first. */
  readonly #codes = new Map<string, Grant>();

  constructor(key: string, clock: () => number = Date.now) {
    this.#key = key;
    this.#clock = clock;
  }

  /** The code is in the fragment, which a browser sends to no server and no log. */
  newLink(role: SignInRole): { readonly path: string; readonly code: string; readonly expires: number } {
    const [code, expires] = [randomBytes(24).toString("base64url"), this.#now() + CODE_SECONDS];
    if (this.#codes.size >= MOST_CODES) this.#codes.delete(this.#codes.keys().next().value as string);
    this.#codes.set(sha256(code), { role, expires });
    return { path: `/#code=${code}`, code, expires };
  }

  redeem(code: string): (Grant & { readonly token: string }) | undefined {
    const grant = this.#codes.get(sha256(code));
    this.#codes.delete(sha256(code));
    if (!grant || this.#now() >= grant.expires) return undefined;
    const expires = this.#now() + TOKEN_SECONDS;
    const claim = `ahcs.${grant.role}.${expires}.${randomBytes(9).toString("base64url")}`;
    return { token: `${claim}.${this.#sign(claim)}`, role: grant.role, expires };
  }

  verify(token: string): Grant | undefined {
    const [, claim, role, expires, signature = ""] = TOKEN.exec(token) ?? [];
    const isValid = claim && isSameSecret(signature, this.#sign(claim)) && this.#now() < Number(expires);
    return isValid ? { role: role as SignInRole, expires: Number(expires) } : undefined;
  }

  #sign(claim: string): string {
    return createHmac("sha256", this.#key).update(claim).digest("base64url");
  }

  #now(): number {
    return Math.floor(this.#clock() / 1000);
  }
}
