import type { Dict } from "../../ir/data.js";
import type { Agent } from "./agent.js";
import { claudeCode } from "./claude-code.js";
import { codex } from "./codex.js";
import { copilot } from "./copilot.js";
import { cursor } from "./cursor.js";
import { gemini } from "./gemini.js";
import { opencode } from "./opencode.js";

/** By the name that `ahc init` and `ahc hook --agent` take. */
export const AGENTS: ReadonlyMap<string, Agent> = new Map([
  ["claude-code", claudeCode],
  ["cursor", cursor],
  ["copilot", copilot],
  ["gemini", gemini],
  ["codex", codex],
  ["opencode", opencode],
]);

/** The name of the agent that sent the event, which need not be the one whose settings named the hook. */
export function senderOf(event: Dict, named = "claude-code"): string {
  if (!AGENTS.has(named)) {
    throw new Error(`there is no agent ${JSON.stringify(named)}. There are: ${[...AGENTS.keys()].join(", ")}`);
  }
  return [...AGENTS].find(([, agent]) => agent.recognizes?.(event))?.[0] ?? named;
}
