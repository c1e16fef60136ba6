import type { Environment } from "../agents/agent.js";

/** One run of `ahc hook`, with all that the resident cannot know by itself. Paths are absolute. */
export interface Invocation {
  readonly manifest: string;
  readonly agent?: string;
  readonly cwd: string;
  readonly env: Environment;
}

/** What to print, or why the call is blocked. */
export type Outcome = { readonly output: string } | { readonly failure: string };

/** A result may be larger than any request. */
export const MAX_EVENT_MEBIBYTES = 64;

export function failureOf(error: unknown): { readonly failure: string } {
  return { failure: error instanceof Error ? error.message : String(error) };
}
