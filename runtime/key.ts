import { randomBytes } from "node:crypto";
import { existsSync, linkSync, readFileSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { errorCode, makePrivateFolder, PRIVATE_FILE } from "./files/disk.js";

/** Outside the workspace, so that an agent which can edit the log there cannot sign it. */
export function keyFile(): string {
  const { AHC_AUDIT_KEY_FILE, XDG_STATE_HOME } = process.env;
  return resolve(AHC_AUDIT_KEY_FILE || join(XDG_STATE_HOME || join(homedir(), ".local", "state"), "ahc", "audit.key"));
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
  if (!existsSync(file)) {
    if (use === "verify") throw new Error(`There is no key in ${file}. Set AHC_AUDIT_KEY or AHC_AUDIT_KEY_FILE.`);
    createKeyFile(file);
  }
  if (process.platform !== "win32" && statSync(file).mode & 0o077) {
    throw new Error(`Other users have access to the key ${file}. Make it private with chmod 600.`);
  }
  const key = readFileSync(file, "utf8").trim();
  if (!key) throw new Error(`The key file ${file} is empty.`);
  return key;
}
