// Claude Code runs a call's hooks side by side, and takes whichever new input comes last, which none of them has seen.

import type { HookCallback, HookCallbackMatcher, SyncHookJSONOutput } from "@anthropic-ai/claude-agent-sdk";
import { keep } from "../guard/held.js";

export function withEachHook(
  matchers: readonly HookCallbackMatcher[] = [],
  wrap: (hook: HookCallback) => HookCallback,
): HookCallbackMatcher[] {
  return matchers.map((matcher) => ({ ...matcher, hooks: matcher.hooks.map(wrap) }));
}

/** Takes new inputs away from the query's own `PreToolUse` hooks, for ours to judge and hand on. Ours is called last. */
export class Rewrites {
  readonly #inputs = new Map<string, Promise<unknown>[]>();

  wrap(hook: HookCallback): HookCallback {
    return (event, id = "", options) => {
      const running = (async () => takeInput((await hook(event, id, options)) as SyncHookJSONOutput))();
      // Claude Code goes on without a hook that fails or times out.
      const input = new Promise((resolve) => {
        options.signal.addEventListener("abort", () => resolve(undefined));
        running.then(
          ([input]) => resolve(input),
          () => resolve(undefined),
        );
      });
      keep(this.#inputs, id, [...(this.#inputs.get(id) ?? []), input]);
      return running.then(([, output]) => output);
    };
  }

  /** The last that was given for this call, if any. */
  async take(id: string): Promise<unknown> {
    const inputs = this.#inputs.get(id);
    this.#inputs.delete(id);
    return inputs && (await Promise.all(inputs)).findLast((input) => input !== undefined);
  }
}

function takeInput(output: SyncHookJSONOutput): [input: unknown, rest: SyncHookJSONOutput] {
  if (output?.hookSpecificOutput?.hookEventName !== "PreToolUse") return [undefined, output];
  const { updatedInput, ...hookSpecificOutput } = output.hookSpecificOutput;
  return [updatedInput, { ...output, hookSpecificOutput }];
}
