import { auditLog } from "./audit/log.js";
import type { Facilities } from "./facilities.js";
import { logIn, storeIn } from "./folder.js";
import { type RedisOptions, redisStore } from "./stores/redis.js";
import { fileStore } from "./stores/sqlite/store.js";

/** The options by which every command names a store. */
export interface StateOptions {
  /** A folder, or the address of Redis. */
  readonly state?: string;
  readonly redis?: string;
  readonly redisPrefix?: string;
  readonly audit?: string;
}

export interface StateLocation {
  /** It holds the sessions unless `redis` does, and by default the log. */
  readonly folder?: string;
  readonly redis?: RedisOptions;
  readonly audit?: string;
}

const isRedis = (name: string | undefined): boolean => /^rediss?[\w+-]*:\/\//i.test(name ?? "");

/** A store that the options name always wins over one that the environment names, so that a stop cannot miss. */
export function locateState(
  options: StateOptions,
  environment: NodeJS.ProcessEnv,
  defaultFolder?: string,
): StateLocation {
  const { AHC_STATE, AHC_REDIS_URL, AHC_REDIS_PREFIX } = environment;
  const { state, redis } = options.state || options.redis ? options : { state: AHC_STATE, redis: AHC_REDIS_URL };
  const url = redis || (isRedis(state) ? state : undefined);
  const folder = [options.state, AHC_STATE, defaultFolder].find((name) => name && !isRedis(name));
  return {
    folder,
    redis: url ? { url, prefix: options.redisPrefix ?? (AHC_REDIS_PREFIX || undefined) } : undefined,
    audit: options.audit || (folder && logIn(folder)),
  };
}

export async function openState({ folder, redis, audit }: StateLocation): Promise<Facilities> {
  const store = redis ? await redisStore(redis) : folder && fileStore(storeIn(folder));
  if (!store) throw new Error("say where the sessions are, with --state or --redis");
  return { store, audit: audit ? auditLog(audit) : undefined };
}
