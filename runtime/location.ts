// The hook's client imports this, so it loads no store.

import { join } from "node:path";
import type { RedisOptions } from "./stores/redis/store.js";

export const storeIn = (folder: string): string => join(folder, "store");
export const logIn = (folder: string): string => join(folder, "audit.jsonl");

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

export const isRedis = (name: string | undefined): boolean => /^rediss?[\w+-]*:\/\//i.test(name ?? "");

/** A store that the options name always wins over one that the environment names, so that a stop cannot miss. */
export function locateState(
  options: StateOptions,
  environment: Readonly<Record<string, string | undefined>>,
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
