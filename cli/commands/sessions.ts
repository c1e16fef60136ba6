import type { Command } from "commander";
import { logEvent } from "../../runtime/facilities.js";
import { SessionControl } from "../../runtime/index.js";
import { storeIn } from "../../runtime/location.js";
import { recoverStore } from "../../runtime/recovery.js";
import { counted } from "../../toolchain/counted.js";
import { printable, renderTable } from "../../toolchain/table.js";
import { Failure } from "../failure.js";
import { locateExisting, operate, type StateOptions, withStateOptions } from "../state.js";

type Options = StateOptions & { readonly all?: boolean; readonly json?: boolean };

const LOSSES: Record<string, string> = {
  sessions: "the list of sessions. Do not use an old id again, in case the audit log does not name it",
  shared: "the shared counters, which begin at zero",
  approvals: "the open approvals",
  approvers: "the approvers, who must be enrolled again",
};

function list(options: Options): Promise<void> {
  return operate(options, async (facilities) => {
    const sessions = await new SessionControl(facilities).list();
    const rows = sessions.map((session) => {
      if ("problem" in session) return [session.id, "gone", "", "", "", "", "", session.problem];
      const { id, state, parent, began, steps, spent, taint } = session;
      return [id, state, parent, new Date(began * 1000).toISOString(), steps, `$${spent}`, taint.join(", ")];
    });
    const heading = ["id", "state", "parent", "began", "steps", "spent", "taint", "problem"];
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
  const { kept, ended, lost, allStopped, aside } = recovery;
  await operate(options, (facilities) => logEvent(facilities, "recover", { kept, ended: ended.length, lost }));
  const lines = [
    `Kept ${counted(kept, "session")}, and ended ${ended.length} that could not be read.`,
    ...lost.map((space) => `Lost: ${LOSSES[space] ?? printable(space)}.`),
    ...(allStopped ? ["All sessions are stopped. `ahc sessions resume --all` lets them go on."] : []),
    `The old files are in ${aside}.`,
  ];
  console.log(options.json ? JSON.stringify(recovery) : lines.join("\n"));
}

export function register(program: Command): void {
  const sessions = program.command("sessions").description("List, stop, resume, end and recover sessions.");
  const command = (usage: string, description: string): Command =>
    withStateOptions(sessions.command(usage).description(description));
  command("list", "Show each session's state, taint and spending.").option("--json", "print JSON").action(list);
  command("stop [id]", "Deny every call of a session and its sub-agents, and keep their state.")
    .option("--all", "of every session, later ones too")
    .action(throwSwitch("stop", "Stopped"));
  command("resume [id]", "Let a stopped session go on.")
    .option("--all", "undo `stop --all`")
    .action(throwSwitch("resume", "Resumed"));
  command("end <ids...>", "Free a session's state. It can never be opened again.").action(end);
  command("recover", "Rebuild a damaged state folder: keep the sessions that are whole, and end the others.")
    .option("--json", "print JSON")
    .action(recover);
}
