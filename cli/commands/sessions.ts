import type { Command } from "commander";
import { parseWindow, WINDOW_HINT } from "../../compiler/check/time.js";
import { logEvent } from "../../runtime/facilities.js";
import { type Block, SessionControl } from "../../runtime/index.js";
import { storeIn } from "../../runtime/location.js";
import { recoverStore } from "../../runtime/recovery.js";
import { counted } from "../../toolchain/counted.js";
import { printable, renderTable } from "../../toolchain/table.js";
import { Failure } from "../failure.js";
import { locateExisting, operate, type StateOptions, withStateOptions } from "../state.js";

type Options = StateOptions & { readonly all?: boolean; readonly json?: boolean; readonly for?: string };

const LOSSES: Record<string, string> = {
  sessions: "the list of sessions. Do not use an old id again, in case the audit log does not name it",
  shared: "the shared counters, which begin at zero, and the blocks on all sessions",
  vocabulary: "the names that pins and blocks are checked against, which come back as sessions open",
  approvals: "the open approvals",
  approvers: "the approvers, who must be enrolled again",
};

const timeOf = (seconds: number): string => new Date(seconds * 1000).toISOString();
const describeBlock = ({ action, until }: Block): string => (until ? `${action} until ${timeOf(until)}` : action);

function list(options: Options): Promise<void> {
  return operate(options, async (facilities) => {
    const sessions = await new SessionControl(facilities).list();
    const rows = sessions.map((session) => {
      if ("problem" in session) return [session.id, "gone", "", "", "", "", "", "", "", "", session.problem];
      const { id, state, parent, began, steps, spent, taint, profile, pinned = [], blocked = [] } = session;
      const narrowed = [profile, pinned.join(", "), blocked.map(describeBlock).join(", ")];
      return [id, state, parent, timeOf(began), steps, `$${spent}`, taint.join(", "), ...narrowed];
    });
    const heading = [
      "id",
      "state",
      "parent",
      "began",
      "steps",
      "spent",
      "taint",
      "profile",
      "pinned",
      "blocked",
      "problem",
    ];
    if (options.json) console.log(JSON.stringify(sessions));
    else console.log(rows.length > 0 ? renderTable([heading, ...rows]) : "There is no session.");
  });
}

function throwSwitch(
  verb: "stop" | "resume",
  done: string,
): (id: string | undefined, options: Options) => Promise<void> {
  return (id, options) => {
    if ((id === undefined) === !options.all) throw new Failure("give either a session's id or --all");
    return operate(options, async (facilities) => {
      const control = new SessionControl(facilities);
      await (id === undefined ? control[`${verb}All`]() : control[verb](id));
      console.log(`${done} ${id === undefined ? "all sessions" : printable(id)}.`);
    });
  };
}

function pin(id: string, profile: string, options: Options): Promise<void> {
  return operate(options, async (facilities) => {
    await new SessionControl(facilities).pin(id, profile);
    console.log(printable(`Pinned ${id} to ${profile}.`));
  });
}

function unpin(id: string, options: Options): Promise<void> {
  return operate(options, async (facilities) => {
    if (!(await new SessionControl(facilities).unpin(id))) throw new Failure(`${printable(id)} has no pin of its own`);
    console.log(`Unpinned ${printable(id)}.`);
  });
}

/** With `--all` the first word is the action. */
function subjectOf(first: string, second: string | undefined, { all }: Options): { id?: string; action: string } {
  if ((second === undefined) === !all) throw new Failure("give either a session's id or --all, and then an action");
  return second === undefined ? { action: first } : { id: first, action: second };
}

function block(first: string, second: string | undefined, options: Options): Promise<void> {
  const { id, action } = subjectOf(first, second, options);
  const seconds = options.for === undefined ? undefined : parseWindow(options.for);
  if (options.for !== undefined && !seconds) throw new Failure(`--for is not a length of time: ${WINDOW_HINT}`);
  return operate(options, async (facilities) => {
    const control = new SessionControl(facilities);
    await (id === undefined ? control.blockAll(action, { seconds }) : control.block(id, action, { seconds }));
    console.log(printable(`Blocked ${action} in ${id ?? "all sessions"}${seconds ? ` for ${options.for}` : ""}.`));
  });
}

function unblock(first: string, second: string | undefined, options: Options): Promise<void> {
  const { id, action } = subjectOf(first, second, options);
  return operate(options, async (facilities) => {
    const control = new SessionControl(facilities);
    const wasThere = await (id === undefined ? control.unblockAll(action) : control.unblock(id, action));
    if (!wasThere) throw new Failure(printable(`no block of ${action} was put on ${id ?? "all sessions"}`));
    console.log(printable(`Unblocked ${action} in ${id ?? "all sessions"}.`));
  });
}

function end(ids: string[], options: Options): Promise<void> {
  return operate(options, async (facilities) => {
    for (const id of ids) {
      await new SessionControl(facilities).end(id);
      console.log(`Ended ${printable(id)}.`);
    }
  });
}

async function recover(options: Options): Promise<void> {
  const { folder, redis, audit } = locateExisting(options);
  if (redis || !folder || !audit) throw new Failure("only a state folder can be recovered");
  const recovery = await recoverStore(storeIn(folder), audit);
  const { kept, ended, lost, lostHistory, allStopped, aside } = recovery;
  await operate(options, (facilities) => logEvent(facilities, "recover", { kept, ended: ended.length, lost }));
  const lines = [
    `Kept ${counted(kept, "session")}, and ended ${ended.length} that could not be read.`,
    ...lost.map((space) => `Lost: ${LOSSES[space] ?? printable(space)}.`),
    ...(lostHistory ? ["Lost: some or all of the history, if any was recorded."] : []),
    ...(allStopped ? ["All sessions are stopped. `ahc sessions resume --all` lets them go on."] : []),
    `The old files are in ${aside}.`,
  ];
  console.log(options.json ? JSON.stringify(recovery) : lines.join("\n"));
}

export function register(program: Command): void {
  const sessions = program.command("sessions").description("List, stop, narrow, end and recover sessions.");
  const command = (usage: string, description: string): Command =>
    withStateOptions(sessions.command(usage).description(description));
  command("list", "Show each session's state, taint and spending.").option("--json", "print JSON").action(list);
  command("stop [id]", "Deny every call of a session and its sub-agents, and keep their state.")
    .option("--all", "of every session, later ones too")
    .action(throwSwitch("stop", "Stopped"));
  command("resume [id]", "Let a stopped session go on.")
    .option("--all", "undo `stop --all`")
    .action(throwSwitch("resume", "Resumed"));
  command("pin <id> <profile>", "Hold a session and its sub-agents to this profile as well.").action(pin);
  command("unpin <id>", "Lift a session's pin.").action(unpin);
  command("block <id> [action]", "Take an action or an @tag away from a session and its sub-agents.")
    .usage("[options] <id>|--all <action>")
    .option("--all", "from every session, later ones too")
    .option("--for <time>", "such as 30m or 1h (default: until it is lifted)")
    .action(block);
  command("unblock <id> [action]", "Lift a block.")
    .usage("[options] <id>|--all <action>")
    .option("--all", "undo `block --all`")
    .action(unblock);
  command("end <ids...>", "Free a session's state. It can never be opened again.").action(end);
  command("recover", "Rebuild a damaged state folder: keep the sessions that are whole, and end the others.")
    .option("--json", "print JSON")
    .action(recover);
}
