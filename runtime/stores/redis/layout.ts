import { ORDERED } from "../store.js";

// A space is a hash, so that Redis loses all of a session or none of it. Fields and values are JSON. In an ordered space
// the fields are the keys themselves, and a sorted set lists them. One hash tag keeps all on one node of a Cluster.

/** Begins the fields that hold a space's revision and latest changes. It is JSON that `JSON.stringify` never writes. */
export const OWN_FIELD = '"\\/';

export const isOrdered = (space: string): boolean => space.startsWith(ORDERED);

export function fieldOf(space: string, key: string): string {
  return isOrdered(space) ? key : JSON.stringify(key);
}

export function keyOf(space: string, field: string): string | undefined {
  if (isOrdered(space)) return field;
  return field.startsWith(OWN_FIELD) ? undefined : JSON.parse(field);
}

/** The space's hash and, if it is ordered, its sorted set. */
export function redisKeys(prefix: string, space: string): string[] {
  const name = JSON.stringify(space).slice(1, -1);
  return isOrdered(space) ? [`{${prefix}}:${name}`, `{${prefix}}#order:${name}`] : [`{${prefix}}:${name}`];
}

export function barrierKey(prefix: string): string {
  return `{${prefix}}#barrier`;
}
