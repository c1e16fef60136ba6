/** A request past these is refused where it comes in as text, and by sessions. */
export const MAX_REQUEST_BYTES = 16 * 1024 * 1024;
export const MAX_REQUEST_DEPTH = 100;

/** Whether lists and dicts lie more than `levels` deep in the value. A cycle does. */
export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (levels === 0) return true;
  if (Array.isArray(value)) return value.some((item) => nestsDeeperThan(item, levels - 1));
  for (const key in value) if (nestsDeeperThan((value as Record<string, unknown>)[key], levels - 1)) return true;
  return false;
}
