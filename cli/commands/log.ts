import { History, type HistoryEvent } from "../../runtime/index.js";
import { historyEpisodes } from "../../toolchain/history/episodes.js";
import { eventLines } from "../../toolchain/history/text.js";
import { printable } from "../../toolchain/table.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { type HistoryOptions, NOT_RECORDED, parseSince, withHistoryStore } from "../history.js";
import { wholeNumber } from "../options.js";
import { write } from "../print.js";
import { withStateOptions } from "../state.js";

const OPTIONS = [
  option("--stopped", "only the calls that were not allowed"),
  option("--session <id>", "only this session, with its sub-agents"),
  option("--since <time>", "only from then on, such as 2h, 7d or 2027-06-30", parseSince),
  option("--action <name>", "only this action"),
  option("--rule <id>", "only what this rule decided"),
  option("-n, --limit <number>", "only the latest events", wholeNumber(1)),
  option("-f, --follow", "go on, and print events as they happen"),
  option("--json", "print each event as a line of JSON"),
  option("--episodes", "export each session as an episode, one a line").conflicts([
    "follow",
    "action",
    "rule",
    "limit",
  ]),
];
type Options = ValuesOf<typeof OPTIONS> & HistoryOptions;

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

async function run(history: History, options: Options): Promise<void> {
  const { session, since, stopped } = options;
  if (session !== undefined && !options.follow && (await history.list({ session, limit: 1 })).events.length === 0)
    throw new Error(`history has no session ${printable(JSON.stringify(session))}`);
  if (!options.episodes) await printEvents(history, options);
  else
    for await (const one of historyEpisodes(history, { session, since, stopped }))
      await write(`${JSON.stringify(one)}\n`);
  await history.prune();
}

export const command = withStateOptions(defineCommand("log", OPTIONS))
  .description("Show what agents did: the user's words, each call, and why it was stopped.")
  .action((options: Options) => withHistoryStore(options, (facilities) => run(new History(facilities), options)));
