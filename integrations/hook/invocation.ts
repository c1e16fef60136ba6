/** One run of `ahc hook`, with all that the resident cannot know by itself. Paths are absolute. */
export interface Invocation {
  /** Found from the session's folder if absent. */
  readonly manifest?: string;
  readonly agent?: string;
  /** It was installed for all of the user's projects. */
  readonly isUsers: boolean;
  readonly observes: boolean;
  readonly cwd: string;
  readonly env: Readonly<NodeJS.ProcessEnv>;
}

/** What to print, or why the call is blocked. */
export type HookOutcome = { readonly output: string } | { readonly failure: string };

/** A result may be larger than any request. */
export const MAX_EVENT_MEBIBYTES = 64;

/** An invocation and its event, as they pass to the process that decides. */
export function packMessage(invocation: Invocation, event: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`${JSON.stringify(invocation)}\n`), event]);
}

export function unpackMessage(message: Buffer): [Invocation, Buffer] {
  const lineEnd = message.indexOf("\n");
  return [JSON.parse(message.toString("utf8", 0, lineEnd)), message.subarray(lineEnd + 1)];
}

export function failureOf(error: unknown): { readonly failure: string } {
  return { failure: error instanceof Error ? error.message : String(error) };
}
