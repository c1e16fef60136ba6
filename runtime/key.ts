import { randomBytes } from "node:crypto";
import { existsSync, linkSync, readFileSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { errorCode, makePrivateFolder, PRIVATE_FILE } from "./files/disk.js";

export interface KeyOption {
  /** By default `AHC_AUDIT_KEY`, or else a private file that is made on first use. */
  readonly key?: string;
}

/** The place for one of this user's secrets. */
export function secretFile(name: string): string {
  return resolve(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "ahc", name);
}

/** Outside the workspace, so that an agent which can edit the log there cannot sign it. */
export function keyFile(): string {
  return resolve(process.env.AHC_AUDIT_KEY_FILE || secretFile("audit.key"));
}

function createKeyFile(file: string): void {
  makePrivateFolder(dirname(file));
  const draft = `${file}.${randomBytes(6).toString("hex")}`;
  writeFileSync(draft, `${randomBytes(32).toString("hex")}\n`, { mode: PRIVATE_FILE, flush: true });
  try {
    // Unlike a rename, a link never replaces the key that another process made first.
    linkSync(draft, file);
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  } finally {
    unlinkSync(draft);
  }
}

/** The key that signs audit logs and checkpoints. Only signing may make one. */
export function loadKey(use: "sign" | "verify"): string {
  if (process.env.AHC_AUDIT_KEY) return process.env.AHC_AUDIT_KEY;
  const file = keyFile();
  if (use === "verify" && !existsSync(file)) {
    throw new Error(`There is no key in ${file}. Set AHC_AUDIT_KEY or AHC_AUDIT_KEY_FILE.`);
  }
  return readSecret(file);
}

/** The text of a private file, which is made with a random one on first use. */
export function readSecret(file: string): string {
  if (!existsSync(file)) createKeyFile(file);
  if (process.platform !== "win32" && statSync(file).mode & 0o077) {
    throw new Error(`Other users have access to the key ${file}. Make it private with chmod 600.`);
  }
  const key = readFileSync(file, "utf8").trim();
  if (!key) throw new Error(`The key file ${file} is empty.`);
  return key;
}
