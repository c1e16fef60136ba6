import type { Engine } from "../../ir/engine.js";
import type { Policy } from "../../ir/policy.js";
import type { Check } from "../../runtime/call.js";
import { stateFolder } from "../../runtime/folder.js";
import { createRuntime } from "../../runtime/runtime.js";
import { fingerprint } from "../../runtime/session/fingerprint.js";
import type { Session } from "../../runtime/session/session.js";
import { LocalFolders, pathResolver } from "../local/paths.js";
import type { OwnFiles } from "../protection/places.js";
import { hookEngine } from "./engine.js";
import type { HookEvent, Origin, ToolUse } from "./event.js";
import { shellWord } from "./shell-word.js";

export interface Setup {
  readonly policy: Policy;
  /** Evaluates the `program` of the compiled policy. */
  readonly loadProgram: () => unknown;
  readonly files: OwnFiles;
}

/** Claude Code submits what a background task or another agent wrote as a prompt, inside such a tag. */
const RELAYED = /^\s*<(?:task-notification|teammate-message|agent-message|cross-session-message|channel)[\s>]/;

const ID_SHOWN = 200;

const UNUSED_ENGINE: Engine = {
  decide() {
    throw new Error("This event has no call to decide.");
  },
};

async function openSession(origin: Origin, { policy, files }: Setup, engine = UNUSED_ENGINE): Promise<Session> {
  const session = await createRuntime({ policy, engine, ...stateFolder(files.state) }).open({ id: origin.session });
  return origin.agent ? session.spawn({ id: `${origin.session}/${origin.agent}` }) : session;
}

function reasonFor({ message, rule, reason, approval, approvers }: Check, state: string): string {
  const why = `${message} (ahc: ${rule ?? reason})`;
  if (!approval) return why;
  const command = `ahc approvals approve ${approval} --state ${shellWord(state)}`;
  return `${why} It needs the approval of ${approvers?.join(" and ")}, given in their own terminal with: ${command}\nThen make the same call again.`;
}

/** Some gateways give many calls one id. With the digest each is decided by itself, and gets its own result. */
function callId({ id, tool, args }: ToolUse): string | undefined {
  const digest = id && fingerprint({ tool, args, context: { id } });
  return id && typeof digest === "string" ? `${id.slice(0, ID_SHOWN)}:${digest.slice(0, 16)}` : id;
}

/** A repeated call keeps its verdict, which may be from before the session read something else. */
async function mayBeStale({ repeated, action }: Check, session: Session, { actions }: Policy): Promise<boolean> {
  if (!repeated) return false;
  const own = actions.find(({ name }) => name === action)?.output.channel;
  return (await session.status()).taint.some((channel) => channel !== own);
}

async function decide(use: ToolUse, setup: Setup): Promise<string> {
  const folders = new LocalFolders(use.cwd);
  const args = pathResolver(setup.policy)(use.tool, use.args, folders);
  const session = await openSession(use, setup, hookEngine(use, folders, setup));
  const call = { tool: use.tool, args, context: folders.context };
  let check = await session.check({ ...call, id: callId(use) }, { hostAsks: true });
  if (await mayBeStale(check, session, setup.policy)) check = await session.check(call, { hostAsks: true });
  if (check.reason === "ENGINE_ERROR") throw new Error(check.message);
  // To answer `allow` would skip the user's own permission settings.
  if (check.verdict === "allow") return "";
  const hookSpecificOutput = {
    hookEventName: "PreToolUse",
    permissionDecision: check.verdict === "ask" && !check.approval ? "ask" : "deny",
    permissionDecisionReason: reasonFor(check, setup.files.state),
  };
  return `${JSON.stringify({ hookSpecificOutput })}\n`;
}

/** Gives what to print, and throws what must block. */
export async function answerEvent(event: HookEvent, setup: Setup): Promise<string> {
  if (event.kind === "call") return decide(event, setup);
  const session = await openSession(event, setup);
  if (event.kind === "result") {
    const { tool, args, output, error } = event;
    await session.record({ id: callId(event) ?? "", tool, args }, { output, error });
  } else if (event.kind === "prompt") {
    await (RELAYED.test(event.prompt) ? session.taint("notification", event.prompt) : session.hear(event.prompt));
  } else if (event.carriesHistory && (await session.status()).steps === 0) {
    // A forked conversation has a new id, and has read what nobody here saw.
    await session.taint("history");
  }
  return "";
}
