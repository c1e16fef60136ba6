import { readFileSync, readlinkSync } from "node:fs";
import { sha256 } from "../digest.js";
import { errorCode } from "./disk.js";

/** How long a lock is honoured when nothing can tell whether its holder lives. Holders need milliseconds. */
const UNVERIFIED_HOLD_MILLISECONDS = 30_000;

function attempt(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}

/** When a process began, which tells it from a later one with its id. Empty without /proc. */
function startOf(pid: number | string): string {
  const status = attempt(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  const fields = status.slice(status.lastIndexOf(")") + 2).split(" ");
  return fields[0] === "Z" ? "dead" : (fields[19] ?? "");
}

let self: { readonly machine: string; readonly start: string } | undefined;

/** `machine` is the same for processes that see each other's ids: those of one boot and one container. */
function identify(): NonNullable<typeof self> {
  self ??= {
    machine: sha256(
      attempt(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8") + readlinkSync("/proc/self/ns/pid")),
    ).slice(0, 12),
    start: startOf("self"),
  };
  return self;
}

/** A file name that says which process holds a lock, and since when. */
export function holderName(): string {
  const { machine, start } = identify();
  return ["held", machine, process.pid, start, Date.now()].join("-");
}

export function isAbandoned(name: string): boolean {
  const [, machine, pid = "", start, since] = name.split("-");
  if (machine === identify().machine) {
    try {
      process.kill(Number(pid), 0);
    } catch (error) {
      if (errorCode(error) === "ESRCH") return true;
    }
    const current = startOf(pid);
    if (current) return current !== start;
  }
  return Math.abs(Date.now() - Number(since)) > UNVERIFIED_HOLD_MILLISECONDS;
}
