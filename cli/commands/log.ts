import { type Command, Option } from "commander";
import { History, type HistoryEvent } from "../../runtime/index.js";
import { historyEpisodes } from "../../toolchain/history/episodes.js";
import { eventLines } from "../../toolchain/history/text.js";
import { printable } from "../../toolchain/table.js";
import { Failure } from "../failure.js";
import { type HistoryOptions, NOT_RECORDED, openHistoryStore, sinceOption } from "../history.js";
import { wholeNumber } from "../options.js";
import { write } from "../print.js";
import { withStateOptions } from "../state.js";

interface Options extends HistoryOptions {
  readonly stopped?: boolean;
  readonly action?: string;
  readonly rule?: string;
  readonly limit?: number;
  readonly follow?: boolean;
  readonly json?: boolean;
  readonly episodes?: boolean;
}

/** On a terminal, where nothing else bounds it. */
const SCREENFUL = 100;

async function printEvents(history: History, options: Options): Promise<void> {
  const { stopped, session, since, action, rule, follow, json } = options;
  const filter = { stopped, session, since, action, rule };
  const isBounded = follow || (process.stdout.isTTY && !json);
  const limit = options.limit ?? (isBounded && session === undefined && since === undefined ? SCREENFUL : undefined);
  let shown: string | undefined;
  const print = async (event: HistoryEvent): Promise<void> => {
    if (json) return write(`${JSON.stringify(event)}\n`);
    const lines = eventLines(event);
    if (lines.length === 0) return;
    const parent = event.session === event.root ? "" : `, a sub-agent of ${event.root}`;
    const heading = event.session === shown ? [] : [...(shown ? [""] : []), `Session ${event.session}${parent}`];
    shown = event.session;
    await write(`${[...heading, ...lines].map(printable).join("\n")}\n`);
  };

  let cursor = (await history.list({ limit: 1 })).events[0]?.id;
  const events = limit ? await history.latest(filter, limit) : history.events(filter);
  let count = 0;
  for await (const event of events) {
    await print(event);
    count++;
    if (!cursor || event.id > cursor) cursor = event.id;
  }
  if (count === limit && !options.limit)
    console.error(`These are the latest ${limit}. For more, pass --since or --limit.`);
  if (count === 0 && !json) console.error(cursor ? "Nothing in history matches." : `History is empty. ${NOT_RECORDED}`);
  if (follow) for await (const event of history.follow(filter, { cursor: cursor ?? "0" })) await print(event);
}

async function run(options: Options): Promise<void> {
  const facilities = await openHistoryStore(options);
  const history = new History(facilities);
  const { session, since, stopped } = options;
  try {
    if (session !== undefined && !options.follow && (await history.list({ session, limit: 1 })).events.length === 0)
      throw new Failure(`history has no session ${printable(JSON.stringify(session))}`);
    if (!options.episodes) await printEvents(history, options);
    else
      for await (const one of historyEpisodes(history, { session, since, stopped }))
        await write(`${JSON.stringify(one)}\n`);
    await history.prune();
  } finally {
    await facilities.store.close();
  }
}

export function register(program: Command): void {
  const episodes = new Option("--episodes", "export each session as an episode, one a line");
  withStateOptions(program.command("log"))
    .description("Show what agents did: the user's words, each call, and why it was stopped.")
    .option("--stopped", "only the calls that were not allowed")
    .option("--session <id>", "only this session, with its sub-agents")
    .addOption(sinceOption("only from then on, such as 2h, 7d or 2027-06-30"))
    .option("--action <name>", "only this action")
    .option("--rule <id>", "only what this rule decided")
    .option("-n, --limit <number>", "only the latest events", wholeNumber(1))
    .option("-f, --follow", "go on, and print events as they happen")
    .option("--json", "print each event as a line of JSON")
    .addOption(episodes.conflicts(["follow", "action", "rule", "limit"]))
    .action(run);
}
