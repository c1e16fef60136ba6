import type { Command } from "commander";
import { SessionControl } from "../../runtime/index.js";
import { Failure } from "../failure.js";
import { operate, type StateOptions, withStateOptions } from "../state.js";
import { printable, renderTable } from "../table.js";

type Options = StateOptions & { readonly all?: boolean; readonly json?: boolean };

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

export function register(program: Command): void {
  const sessions = program.command("sessions").description("List, stop, resume and end sessions.");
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
}
