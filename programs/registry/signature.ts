import { createPrivateKey, createPublicKey, type KeyObject, sign, verify } from "node:crypto";
import { attempt } from "../../ir/attempt.js";
import { sha256 } from "../../runtime/digest.js";
import { readSecret } from "../../runtime/key.js";
import { digestOf, type ProgramAcceptance, type RegisteredProgram } from "./entry.js";
import { signingKeyFile } from "./places.js";

const PREFIX = "ed25519:";
/** PKCS #8, up to the 32 bytes of an Ed25519 key. */
const PRIVATE_KEY_HEAD = "302e020100300506032b657004220420";

type Terms = Omit<ProgramAcceptance, "key" | "signature">;

function privateKey(): KeyObject {
  const der = Buffer.from(PRIVATE_KEY_HEAD + sha256(readSecret(signingKeyFile())), "hex");
  return createPrivateKey({ key: der, format: "der", type: "pkcs8" });
}

/** This user's public key, as a manifest names it. The key is made on first use. */
export function publicKey(): string {
  return PREFIX + createPublicKey(privateKey()).export({ format: "jwk" }).x;
}

function statementOf(entry: RegisteredProgram, { by, at, expires, reviewers }: Terms): string {
  const people = reviewers.map(({ name, roles }) => [name, roles]);
  return sha256(JSON.stringify(["ahc-program-1", digestOf(entry), by, at, expires, people]));
}

export function signed(entry: RegisteredProgram, terms: Terms): ProgramAcceptance {
  const signature = sign(null, Buffer.from(statementOf(entry, terms)), privateKey()).toString("base64url");
  return { ...terms, key: publicKey(), signature };
}

/** Whether the key that the acceptance names has signed this very program. */
export function isIntact(entry: RegisteredProgram, acceptance: ProgramAcceptance): boolean {
  const jwk = { kty: "OKP", crv: "Ed25519", x: acceptance.key.slice(PREFIX.length) };
  const signature = Buffer.from(acceptance.signature, "base64url");
  // A revocation names the signature, so that must have only one spelling.
  if (signature.toString("base64url") !== acceptance.signature) return false;
  const statement = Buffer.from(statementOf(entry, acceptance));
  return attempt(() => verify(null, statement, { key: jwk, format: "jwk" }, signature)) ?? false;
}
