import type { Command } from "commander";
import { parseWindow, WINDOW_HINT } from "../../compiler/check/time.js";
import { logEvent } from "../../runtime/facilities.js";
import { type Block, SessionControl } from "../../runtime/index.js";
import { storeIn } from "../../runtime/location.js";
import { recoverStore } from "../../runtime/recovery.js";
import { printable, renderTable } from "../../toolchain/table.js";
import { counted } from "../../toolchain/wording.js";
import { defineCommand } from "../command.js";
import { locateExisting, operate, type StateOptions, withStateOptions } from "../state.js";

type Options = StateOptions & { readonly all?: boolean; readonly json?: boolean; readonly for?: string };

const LOSSES: Record<string, string> = {
  sessions: "the list of sessions. Do not use an old id again, in case the audit log does not name it",
  shared: "the shared counters, which begin at zero, and the blocks on all sessions",
  vocabulary: "the names that pins and blocks are checked against, which come back as sessions open",
  approvals: "the open approvals",
  approvers: "the approvers, who must be enrolled again",
};

const HEADING = [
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

const timeOf = (seconds: number): string => new Date(seconds * 1000).toISOString();
const describeBlock = ({ action, until }: Block): string => (until ? `${action} until ${timeOf(until)}` : action);

/** Prints what the work says that it did. */
function controlling(options: Options, work: (control: SessionControl) => Promise<string>): Promise<void> {
  return operate(options, async (facilities) => console.log(printable(await work(new SessionControl(facilities)))));
}

function list(options: Options): Promise<void> {
  return operate(options, async (facilities) => {
    const sessions = await new SessionControl(facilities).list();
    const rows = sessions.map((session) => {
      if ("problem" in session) return [session.id, "gone", "", "", "", "", "", "", "", "", session.problem];
      const { id, state, parent, began, steps, spent, taint, profile, pinned = [], blocked = [] } = session;
      const narrowed = [profile, pinned.join(", "), blocked.map(describeBlock).join(", ")];
      return [id, state, parent, timeOf(began), steps, `$${spent}`, taint.join(", "), ...narrowed];
    });
    if (options.json) console.log(JSON.stringify(sessions));
    else console.log(rows.length > 0 ? renderTable([HEADING, ...rows]) : "There is no session.");
  });
}

function throwSwitch(verb: "stop" | "resume", id: string | undefined, options: Options): Promise<void> {
  if ((id === undefined) === !options.all) throw new Error("give either a session's id or --all");
  return controlling(options, async (control) => {
    await (id === undefined ? control[`${verb}All`]() : control[verb](id));
    return `${verb === "stop" ? "Stopped" : "Resumed"} ${id ?? "all sessions"}.`;
  });
}

function pin(id: string, profile: string, options: Options): Promise<void> {
  return controlling(options, (control) => control.pin(id, profile).then(() => `Pinned ${id} to ${profile}.`));
}

function unpin(id: string, options: Options): Promise<void> {
  return controlling(options, async (control) => {
    if (!(await control.unpin(id))) throw new Error(`${printable(id)} has no pin of its own`);
    return `Unpinned ${id}.`;
  });
}

/** With `--all` the first word is the action. */
function subjectOf(first: string, second: string | undefined, { all }: Options): { id?: string; action: string } {
  if ((second === undefined) === !all) throw new Error("give either a session's id or --all, and then an action");
  return second === undefined ? { action: first } : { id: first, action: second };
}

function block(first: string, second: string | undefined, options: Options): Promise<void> {
  const { id, action } = subjectOf(first, second, options);
  const seconds = options.for === undefined ? undefined : parseWindow(options.for);
  if (options.for !== undefined && !seconds) throw new Error(`--for is not a length of time: ${WINDOW_HINT}`);
  return controlling(options, async (control) => {
    await (id === undefined ? control.blockAll(action, { seconds }) : control.block(id, action, { seconds }));
    return `Blocked ${action} in ${id ?? "all sessions"}${seconds ? ` for ${options.for}` : ""}.`;
  });
}

function unblock(first: string, second: string | undefined, options: Options): Promise<void> {
  const { id, action } = subjectOf(first, second, options);
  return controlling(options, async (control) => {
    const wasThere = await (id === undefined ? control.unblockAll(action) : control.unblock(id, action));
    if (!wasThere) throw new Error(printable(`no block of ${action} was put on ${id ?? "all sessions"}`));
    return `Unblocked ${action} in ${id ?? "all sessions"}.`;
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
  if (redis || !folder || !audit) throw new Error("only a state folder can be recovered");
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

export const command = defineCommand("sessions").description("List, stop, narrow, end and recover sessions.");
const subcommand = (usage: string, description: string): Command =>
  withStateOptions(command.command(usage).description(description));

subcommand("list", "Show each session's state, taint and spending.").option("--json", "print JSON").action(list);
subcommand("stop [id]", "Deny every call of a session and its sub-agents, and keep their state.")
  .option("--all", "of every session, later ones too")
  .action((id, options) => throwSwitch("stop", id, options));
subcommand("resume [id]", "Let a stopped session go on.")
  .option("--all", "undo `stop --all`")
  .action((id, options) => throwSwitch("resume", id, options));
subcommand("pin <id> <profile>", "Hold a session and its sub-agents to this profile as well.").action(pin);
subcommand("unpin <id>", "Lift a session's pin.").action(unpin);
subcommand("block <id> [action]", "Take an action or an @tag away from a session and its sub-agents.")
  .usage("[options] <id>|--all <action>")
  .option("--all", "from every session, later ones too")
  .option("--for <time>", "such as 30m or 1h (default: until it is lifted)")
  .action(block);
subcommand("unblock <id> [action]", "Lift a block.")
  .usage("[options] <id>|--all <action>")
  .option("--all", "undo `block --all`")
  .action(unblock);
subcommand("end <ids...>", "Free a session's state. It can never be opened again.").action(end);
subcommand("recover", "Rebuild a damaged state folder: keep the sessions that are whole, and end the others.")
  .option("--json", "print JSON")
  .action(recover);
