/** Undefined if `work` throws, whatever the cause. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Puts `context` before the message of what `work` throws. */
export function explaining<T>(context: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new Error(`${context}: ${(cause as Error).message}`, { cause });
  }
}
