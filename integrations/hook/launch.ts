import { spawn, spawnSync } from "node:child_process";
import { chmodSync, existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { dirname, join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { errorCode, makePrivateFolder } from "../../runtime/files/disk.js";
import type { StateLocation } from "../../runtime/location.js";
import { claimFile, connectTo, type ResidentAddress } from "./address.js";
import type { HookOutcome } from "./invocation.js";

const START_MILLISECONDS = 15_000;
const POLL_MILLISECONDS = 20;

/** Whether it falls to this process to start the resident. One that was killed while doing so leaves its claim. */
function claimStart(file: string): boolean {
  const claimed = statSync(file, { throwIfNoEntry: false });
  if (claimed && Math.abs(Date.now() - claimed.mtimeMs) > START_MILLISECONDS) rmSync(file, { force: true });
  try {
    writeFileSync(file, "", { flag: "wx" });
    return true;
  } catch {
    return false;
  }
}

function spawnResident(address: ResidentAddress): void {
  const { bin, location, folder } = address;
  // It runs in another folder, and must find the same key.
  const paths = ["AHC_AUDIT_KEY_FILE", "XDG_STATE_HOME"].flatMap((name) =>
    process.env[name] ? [[name, resolve(process.env[name])]] : [],
  );
  // Other users can read a command line, and the address of Redis may hold a password. The folder is there for `ps`.
  const env = { ...process.env, ...Object.fromEntries(paths), AHC_RESIDENT_STORE: JSON.stringify(location) };
  const words = [join(dirname(bin), "resident.js"), bin, location.folder ?? ""];
  const giveUp = (): void => rmSync(claimFile(address), { force: true });
  spawn(process.execPath, words, { cwd: folder, env, detached: true, stdio: "ignore", windowsHide: true })
    .on("error", giveUp)
    .on("exit", giveUp)
    .unref();
}

/** Starts the resident unless another hook is doing so, and connects. Undefined if it does not come up. */
export async function launchResident(address: ResidentAddress): Promise<Socket | undefined> {
  for (const folder of [address.folder, address.location.folder]) if (folder) makePrivateFolder(folder);
  // This also fails on a folder of another user's.
  chmodSync(address.folder, 0o700);
  if (claimStart(claimFile(address))) spawnResident(address);
  const deadline = Date.now() + START_MILLISECONDS;
  while (existsSync(claimFile(address)) && Date.now() < deadline) await setTimeout(POLL_MILLISECONDS);
  return connectTo(address);
}

/** Has a process decide this one message. Undefined if it takes too long. */
export function decideOnce(
  bin: string,
  location: StateLocation,
  input: Buffer,
  timeout: number,
): HookOutcome | undefined {
  const env = { ...process.env, AHC_RESIDENT_STORE: JSON.stringify(location) };
  const options = { input, env, timeout, killSignal: "SIGKILL", encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  const { status, stdout, stderr, error } = spawnSync(process.execPath, [join(dirname(bin), "once.js")], options);
  if (status === 0) return JSON.parse(stdout);
  if (error && errorCode(error) === "ETIMEDOUT") return undefined;
  const cause = /^\w*Error.*/m.exec(stderr)?.[0] ?? error?.message ?? "it crashed";
  return { failure: `cannot start (${cause}). With ahc-policy installed, run ahc init again, as ahc doctor shows` };
}
