import { existsSync } from "node:fs";
import { join, parse, resolve } from "node:path";
import type { Command } from "commander";
import { sha256 } from "../runtime/digest.js";
import { closeFacilities, type Facilities } from "../runtime/facilities.js";
import { openState } from "../runtime/folder.js";
import { secretFile } from "../runtime/key.js";
import { locateState, type StateLocation, type StateOptions, storeIn } from "../runtime/location.js";

export type { StateOptions };

/** Adds the options that say where sessions are kept. The command gets them with the environment's filled in. */
export function withStateOptions(command: Command): Command {
  return command
    .option(
      "--state <folder>",
      "the folder of the sessions and their audit log, or a redis:// address (env: AHC_STATE)",
    )
    .option("--redis <url>", "keep the sessions in Redis, and only the log in the folder (env: AHC_REDIS_URL)")
    .option("--redis-prefix <name>", "the prefix of their keys (default: ahc, env: AHC_REDIS_PREFIX)")
    .option("--audit <file>", "the audit log (default: audit.jsonl in the state folder)")
    .hook("preAction", () => {
      const { folder, redis } = locateState(command.opts(), process.env);
      command.setOptionValue("state", folder).setOptionValue("redis", redis?.url);
    });
}

export function openFacilities(options: StateOptions): Promise<Facilities> {
  return openState(locateState(options, process.env));
}

/** A mistyped folder must not pass for one with nothing in it to stop. */
export function locateExisting(options: StateOptions, mayCreate = false): StateLocation {
  const location = locateState(options, process.env);
  const { folder, redis } = location;
  if (redis) return location;
  if (!folder) throw new Error("say where the sessions are, with --state or --redis");
  if (!mayCreate && !existsSync(storeIn(folder))) throw new Error(`${folder} holds no sessions`);
  return location;
}

/** Runs an operator's command on a store. */
export async function operate(
  options: StateOptions,
  work: (facilities: Facilities) => Promise<void>,
  mayCreate = false,
): Promise<void> {
  const facilities = await openState(locateExisting(options, mayCreate));
  try {
    await work(facilities);
  } finally {
    await closeFacilities(facilities);
  }
}

/** The proxy keeps its state on disk even by default, or no decision would be logged and no approval could be given from outside. */
export function proxyState(): string {
  return secretFile("proxy");
}

/** One for each manifest, so that two servers share no kill switch and no counter by accident. */
export function manifestState(command: "serve" | "run", manifest: string): string {
  return secretFile(join(command, `${parse(manifest).name}-${sha256(resolve(manifest)).slice(0, 8)}`));
}
