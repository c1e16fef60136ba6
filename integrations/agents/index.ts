import type { Agent } from "./agent.js";
import { claudeCode } from "./claude-code.js";

export const DEFAULT_AGENT = "claude-code";

export const AGENTS: ReadonlyMap<string, Agent> = new Map([["claude-code", claudeCode]]);
