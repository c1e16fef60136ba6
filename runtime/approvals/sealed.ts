import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { sign } from "../digest.js";
import { loadKey } from "../key.js";
import type { Approval } from "./record.js";

// A person must see the whole call that they agree to, yet a store that keeps a history must not hold a hidden value.

type Values = Pick<Approval, "args" | "context">;

const CIPHER = "aes-256-gcm";
const UNREADABLE = { concealed: "To read this call, set AHC_AUDIT_KEY to the key of the agent's audit log." };

function cipherKey(use: "sign" | "verify"): Buffer {
  return Buffer.from(sign(loadKey(use), "approval", ""), "hex");
}

/** With its values encrypted by the key of the audit log, which lies outside the store. */
export function sealApproval({ args, context, ...rest }: Approval): Approval {
  const nonce = randomBytes(12);
  const cipher = createCipheriv(CIPHER, cipherKey("sign"), nonce).setAAD(Buffer.from(rest.id));
  const text = Buffer.concat([cipher.update(JSON.stringify({ args, context })), cipher.final()]);
  return {
    ...rest,
    args: UNREADABLE,
    sealed: [nonce, cipher.getAuthTag(), text].map((part) => part.toString("base64")),
  };
}

/** Without the key, its `args` say what is needed to read them. */
export function unsealApproval({ sealed, ...rest }: Approval): Approval {
  if (!sealed) return rest;
  const [nonce, tag, text] = sealed.map((part) => Buffer.from(part, "base64")) as [Buffer, Buffer, Buffer];
  try {
    const decipher = createDecipheriv(CIPHER, cipherKey("verify"), nonce).setAAD(Buffer.from(rest.id)).setAuthTag(tag);
    return { ...rest, ...(JSON.parse(Buffer.concat([decipher.update(text), decipher.final()]).toString()) as Values) };
  } catch {
    return rest;
  }
}
