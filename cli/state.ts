import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Command, Option } from "commander";
import { auditLog, type Facilities, redisStore, stateFolder } from "../runtime/index.js";
import { Failure } from "./failure.js";

export interface StateOptions {
  readonly state?: string;
  readonly redis?: string;
  readonly redisPrefix?: string;
  readonly audit?: string;
}

/** Adds the options that say where sessions are kept. */
export function withStateOptions(command: Command): Command {
  return command
    .addOption(new Option("--state <folder>", "the folder of the sessions and their audit log").env("AHC_STATE"))
    .addOption(new Option("--redis <url>", "keep the sessions in Redis instead").env("AHC_REDIS_URL"))
    .option("--redis-prefix <name>", "the prefix of their keys (default: ahc)")
    .option("--audit <file>", "the audit log (default: audit.jsonl in the state folder)");
}

/** Undefined where the options name no store. */
export async function openFacilities({
  state,
  redis,
  redisPrefix,
  audit,
}: StateOptions): Promise<Facilities | undefined> {
  const folder = state ? stateFolder(state) : undefined;
  const store = redis ? await redisStore({ url: redis, prefix: redisPrefix }) : folder?.store;
  return store && { store, audit: audit ? auditLog(audit) : folder?.audit };
}

/** Runs an operator's command on a store. A mistyped folder must not pass for one with nothing in it to stop. */
export async function operate(
  options: StateOptions,
  work: (facilities: Facilities) => Promise<void>,
  mayCreate = false,
): Promise<void> {
  if (!mayCreate && options.state && !options.redis && !existsSync(join(options.state, "store"))) {
    throw new Failure(`${options.state} holds no sessions`);
  }
  const facilities = await openFacilities(options);
  if (!facilities) throw new Failure("say where the sessions are, with --state or --redis");
  try {
    await work(facilities);
  } finally {
    await facilities.store.close();
  }
}
