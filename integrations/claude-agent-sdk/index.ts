import { isDeepStrictEqual } from "node:util";
import type {
  CanUseTool,
  HookCallback,
  HookJSONOutput,
  Options,
  PermissionResult,
  PreToolUseHookInput,
  SyncHookJSONOutput,
} from "@anthropic-ai/claude-agent-sdk";
import type { Dict } from "../../ir/data.js";
import { noteForAgent } from "../../runtime/call.js";
import { claudeCode } from "../agents/claude-code.js";
import { CallGate, denial, type Judgement, stopped } from "../guard/gate.js";
import { keep } from "../guard/held.js";
import { type GuardOptions, type GuardSession, requireOptions } from "../guard/options.js";
import { Rewrites, withEachHook } from "./rewrites.js";
import { inputToHand, parseInput } from "./schema.js";

export interface GuardQueryOptions extends Omit<GuardOptions, "unchecked"> {
  /** MCP servers whose tools the manifest names without `mcp__SERVER__`. */
  readonly unprefixed?: readonly string[];
}

type SdkToolUse = Omit<PreToolUseHookInput, "hook_event_name">;

interface JudgedUse {
  readonly use: SdkToolUse;
  readonly gate: CallGate;
  readonly judgement: Judgement;
  /** For the tool, which has yet to parse it. */
  readonly input: Dict;
}

const EVENTS = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"] as const;
/** The hook waits for the user's answer, so this is as long as a timer goes. */
const TIMEOUT_SECONDS = 2_000_000;
const WITHHELD = "The result is withheld, as it could not be recorded.";

function verdict(permissionDecision: "allow" | "deny" | undefined, more: object): HookJSONOutput {
  return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, ...more } };
}

/** The options of a `query`, with hooks that check each call before it runs and record its result. */
export function guardQuery(query: Options, { unprefixed = [], ...options }: GuardQueryOptions): Options {
  requireOptions("guardQuery", options, ["unchecked"]);
  if (!Array.isArray(unprefixed)) throw new TypeError("unprefixed is a list of the names of MCP servers.");
  const { session, userMessagesVouch } = options;
  const subAgents = new Map<string, Promise<GuardSession>>();
  const gates = new Map<string, CallGate>();
  const running = new Map<string, JudgedUse>();
  const rewrites = new Rewrites();
  // A server is not told, as its manifest may mean something else by that name.
  const project = options.runtime.policy && (query.cwd ?? process.cwd());
  let isHistoryKnown = !query.resume && !query.continue;

  const nameOf = (tool: string): string => {
    const prefix = unprefixed.map((server) => `mcp__${server}__`).find((start) => tool.startsWith(start));
    return tool.slice(prefix?.length);
  };

  /** The folder follows the agent's `cd`. */
  const gateFor = async ({ agent_id: subAgent, cwd }: SdkToolUse): Promise<CallGate> => {
    const own = subAgent ? await (subAgents.get(subAgent) ?? keep(subAgents, subAgent, session.spawn())) : session;
    const key = `${own.id} ${cwd}`;
    const local = options.local !== false && { project, ...options.local, cwd };
    return gates.get(key) ?? keep(gates, key, new CallGate({ ...options, session: own, local }));
  };

  const decide = async (use: SdkToolUse): Promise<JudgedUse> => {
    const { tool_use_id: id, tool_name: tool } = use;
    const [gate, written] = [await gateFor(use), use.tool_input as Dict];
    const parsed = await parseInput(query, tool, written);
    const judgement = await gate.decide({ id, tool: nameOf(tool), input: parsed });
    const input = await inputToHand(query, tool, { written, parsed, handed: judgement.handed });
    return { use, gate, judgement, input };
  };

  /** From inside the hook. After a hook's `ask`, a permission rule or another hook could say Yes in the user's place. */
  const askUser = async (asked: JudgedUse, signal: AbortSignal): Promise<JudgedUse> => {
    const { use, gate, judgement } = asked;
    const { tool_use_id: id, tool_name: tool, tool_input: args, agent_id: agentID } = use;
    const about = { signal, toolUseID: id, requestId: id, agentID, decisionReason: judgement.check.message };
    const answer = await query.canUseTool?.(tool, structuredClone(args as Dict), about);
    if (!answer) return asked;
    if (answer.behavior !== "allow") return { ...asked, judgement: await gate.reject(judgement, answer.message) };
    // Decided again, since the user may have changed the input, and the session has gone on.
    const again = await decide({ ...use, tool_input: answer.updatedInput ?? args });
    if (again.judgement.check.approval !== judgement.check.approval) await gate.decline(judgement.check);
    return { ...again, judgement: await gate.consent(again.judgement) };
  };

  const before = async (use: SdkToolUse, signal: AbortSignal): Promise<HookJSONOutput> => {
    // A new session under an old conversation must not pass for clean.
    if (!isHistoryKnown && (await session.status()).steps === 0) await session.taint("history");
    isHistoryKnown = true;
    const first = await decide({ ...use, tool_input: (await rewrites.take(use.tool_use_id)) ?? use.tool_input });
    const decided = first.judgement.waitsForUser ? await askUser(first, signal) : first;
    const [{ check }, updatedInput] = [decided.judgement, decided.input];
    if (check.verdict !== "allow") return verdict("deny", { permissionDecisionReason: stopped(check).message });
    keep(running, use.tool_use_id, decided);
    const additionalContext = check.note && noteForAgent(check.note);
    // Unless the user has just agreed, the query's own permissions still apply.
    if (decided !== first) return verdict("allow", { updatedInput, additionalContext });
    if (updatedInput !== use.tool_input) return verdict(undefined, { updatedInput, additionalContext });
    return additionalContext ? verdict(undefined, { additionalContext }) : {};
  };

  /** The query's own permissions come after the hook, and may have changed the input. */
  const confirm = async (answer: PermissionResult, use: SdkToolUse, signal: AbortSignal): Promise<PermissionResult> => {
    if (answer?.behavior !== "allow") return answer;
    const changed = answer.updatedInput ?? use.tool_input;
    if (isDeepStrictEqual(changed, running.get(use.tool_use_id)?.input ?? use.tool_input)) return answer;
    const first = await decide({ ...use, tool_input: changed });
    const decided = first.judgement.waitsForUser ? await askUser(first, signal) : first;
    const { check } = decided.judgement;
    if (check.verdict !== "allow") return { behavior: "deny", message: stopped(check).message };
    keep(running, use.tool_use_id, decided);
    return { ...answer, updatedInput: decided.input };
  };

  const canUseTool: CanUseTool = async (tool, tool_input, about) => {
    const answer = await (query.canUseTool as CanUseTool)(tool, tool_input, about);
    const allowed = running.get(about.toolUseID);
    return answer && allowed ? confirm(answer, { ...allowed.use, tool_input }, about.signal) : answer;
  };

  const confirming =
    (own: HookCallback): HookCallback =>
    async (event, tool_use_id = "", given) => {
      const output = (await own(event, tool_use_id, given)) as SyncHookJSONOutput;
      const specific = output?.hookSpecificOutput;
      if (specific?.hookEventName !== "PermissionRequest") return output;
      const use = { ...(event as SdkToolUse), tool_use_id };
      const decision = await confirm(specific.decision as PermissionResult, use, given.signal);
      return { ...output, hookSpecificOutput: { ...specific, decision } };
    };

  const after = async (use: SdkToolUse, output: unknown, error: boolean): Promise<HookJSONOutput> => {
    const { tool_use_id: id, tool_name: tool } = use;
    const call = running.get(id);
    running.delete(id);
    try {
      await (call ? call.gate.record(call.judgement, output, error) : session.taint(tool, output));
      return {};
    } catch (fault) {
      const replaced = { hookEventName: "PostToolUse", updatedToolOutput: WITHHELD } as const;
      const stopReason = `${WITHHELD} ${(fault as Error).message}`;
      return { continue: false, stopReason, hookSpecificOutput: error ? undefined : replaced };
    }
  };

  const hook: HookCallback = async (input, _id, { signal }) => {
    if (input.hook_event_name === "PreToolUse") {
      return before(input, signal).catch((fault) => verdict("deny", { permissionDecisionReason: denial(fault) }));
    }
    if (input.hook_event_name === "PostToolUse") return after(input, input.tool_response, false);
    if (input.hook_event_name === "PostToolUseFailure") return after(input, input.error, true);
    const event = claudeCode.readEvent(input as Dict, {});
    if (event?.kind === "notification") await session.taint("notification", event.text);
    if (event?.kind === "prompt" && userMessagesVouch) await session.hear(event.text);
    return {};
  };

  const hooks = { ...query.hooks };
  hooks.PreToolUse = withEachHook(hooks.PreToolUse, (own) => rewrites.wrap(own));
  hooks.PermissionRequest &&= withEachHook(hooks.PermissionRequest, confirming);
  for (const name of EVENTS) {
    hooks[name] = [...(hooks[name] ?? []), { hooks: [hook], timeout: TIMEOUT_SECONDS, onFailure: "block" }];
  }
  return { ...query, hooks, ...(query.canUseTool && { canUseTool }) };
}
