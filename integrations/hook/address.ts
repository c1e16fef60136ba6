import { createHmac } from "node:crypto";
import { statSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { keyFile, loadKey, secretFile } from "../../runtime/key.js";
import type { StateLocation } from "../../runtime/location.js";

/** Where one resident is found, and what it is for. */
export interface ResidentAddress {
  /** The path of `dist/ahc.cjs`. */
  readonly bin: string;
  readonly location: StateLocation;
  /** Private to this user, and shared by all their residents. */
  readonly folder: string;
  readonly name: string;
  /** Only who holds the audit key can work it out. */
  readonly secret: Buffer;
}

/** Another build of ahc, version of Node, key or store gives another address. */
export function addressOf(bin: string, location: StateLocation): ResidentAddress {
  const { ino, ctimeMs } = statSync(bin);
  const identity = JSON.stringify([bin, ino, ctimeMs, process.version, keyFile(), location]);
  const digest = createHmac("sha512", loadKey("sign")).update(`resident hook\n${identity}`).digest();
  return {
    bin,
    location,
    folder: secretFile("hook"),
    name: digest.toString("hex", 0, 12),
    secret: digest.subarray(32),
  };
}

export const socketFile = ({ folder, name }: ResidentAddress): string => join(folder, `${name}.sock`);

/** It is there while the resident starts, so that only one does. */
export const claimFile = ({ folder, name }: ResidentAddress): string => join(folder, `${name}.starting`);

/** A socket's path holds about a hundred bytes, so it is opened by its name alone, from inside its folder. */
export function withSocketName<Result>(address: ResidentAddress, open: (name: string) => Result): Result {
  if (process.platform === "win32") return open(`\\\\.\\pipe\\ahc-${address.name}`);
  const before = process.cwd();
  process.chdir(address.folder);
  try {
    return open(`${address.name}.sock`);
  } finally {
    process.chdir(before);
  }
}

/** Undefined if nobody listens there. */
export function connectTo(address: ResidentAddress): Promise<Socket | undefined> {
  return new Promise<Socket>((resolve, reject) => {
    const socket = withSocketName(address, (name) => connect(name));
    socket.once("connect", () => resolve(socket)).once("error", reject);
  }).catch(() => undefined);
}
