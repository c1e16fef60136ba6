// What history costs a durable check, and how fast a large one is read: npm run bench -- history [CALLS] [FOLDER]
import { join } from "node:path";
import { auditLog, type Runtime, type Session } from "../runtime/index.js";
import { callOf, DAY, filledRuntime, runtimeOf } from "./history-store.js";
import { scratchFolder } from "./scratch.js";
import { mean, median, takeTurns, timeEach } from "./timing.js";
import { printTable } from "./units.js";

const [CALLS, FOLDER] = [Number(process.argv[2] ?? 1_000_000), process.argv[3]];

/** Enough to hold the work that history does between calls. */
const CALLS_A_TURN = 150;
const TURNS = { rounds: 20, warmUp: 7 };

async function overhead(): Promise<object> {
  const sides: { runtime: Runtime; session: Session }[] = [];
  for (const record of ["none", "calls"]) {
    const folder = scratchFolder();
    const runtime = await runtimeOf(record, folder, {
      audit: auditLog(join(folder, "audit.jsonl"), { key: "timing" }),
    });
    const session = await runtime.open({ prompt: "Look into order A-7 for me" });
    await session.record((await session.check(callOf(0))).id, { output: "Orders A-1, A-2 and A-3 are open." });
    sides.push({ runtime, session });
  }
  const turns = await takeTurns(sides, TURNS, ({ session }, round) =>
    timeEach(CALLS_A_TURN, (index) => session.check(callOf((round + TURNS.warmUp) * CALLS_A_TURN + index))),
  );
  for (const { runtime } of sides) await runtime.close();
  const compared = (figure: (times: number[]) => number): object => {
    const [without, recorded] = turns.map((times) => figure(times.flat())) as [number, number];
    return { "none, ms": without, "calls, ms": recorded, "added, %": Math.round(100 * (recorded / without - 1)) };
  };
  return { "median check on SQLite, with the audit log": compared(median), mean: compared(mean) };
}

async function reading(): Promise<object> {
  const runtime = await filledRuntime(FOLDER ?? scratchFolder(), CALLS);
  const { history } = runtime;
  const ago = (round: number): number => Date.now() - (round + 1) * DAY;
  const queries: Record<string, (round: number) => Promise<unknown>> = {
    "any event": (round) => history.list({ until: ago(round) }),
    "by verdict": (round) => history.list({ verdict: "deny", until: ago(round) }),
    "by session": (round) => history.list({ session: `session-${round}` }),
    "by action": (round) => history.list({ action: `tool${round}` }),
    "by a rare rule": (round) => history.list({ rule: "rare", until: ago(round) }),
    "by rule, action and time": (round) => history.list({ rule: "rare", action: `tool${round}`, since: ago(round) }),
    sessions: () => history.sessions(),
    "sessions, with no match": () => history.sessions({ search: "nowhere" }),
    "counts of 30 days": () => history.counts({ hours: 24 }),
  };
  const figures: Record<string, object> = {};
  for (const [name, query] of Object.entries(queries)) {
    const times = await timeEach(15, query);
    figures[name] = { "median, ms": median(times), "slowest, ms": Math.max(...times) };
  }
  await runtime.close();
  return figures;
}

printTable(await overhead());
if (CALLS > 0) printTable(await reading());
