// A store with a large history, for the benchmarks that read one.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileStore, type Runtime, type ToolCall } from "../runtime/index.js";
import { runtimeFor } from "./scratch.js";

const [ACTIONS, SESSION_CALLS, AT_ONCE] = [20, 100, 20];
export const DAY = 86_400_000;

export function manifest(record: string): string {
  const names = Array.from({ length: ACTIONS }, (_, index) => `tool${index}`);
  const action = "{action_class: read_only, params: {order: str!, amount: float!, note: str}, output: neutral}";
  return `version: "2.0"
observability: {record: ${record}}
actions: {${names.map((name) => `${name}: ${action}`).join(", ")}}
rules:
  - {id: rare, when: args.amount == 997, verdict: deny}
  - {id: large, when: args.amount > 950, verdict: deny}
  - {id: trial, when: args.amount > 930, verdict: simulate}
  - {id: negative, when: args.amount < 0, verdict: ask}`;
}

export function callOf(index: number): ToolCall {
  const args = { order: `A-${index}`, amount: (index * 7919) % 1009, note: "The customer asked for it by telephone." };
  return { tool: `tool${index % ACTIONS}`, args };
}

export function runtimeOf(record: string, folder: string, more: object): Promise<Runtime> {
  return runtimeFor(manifest(record), { store: fileStore(join(folder, "store")), ...more });
}

/** Real checks, spread over 29 days. */
async function fill(folder: string, calls: number): Promise<void> {
  const start = Date.now() - 29 * DAY;
  let done = 0;
  const runtime = await runtimeOf("calls", folder, { clock: () => start + Math.floor((done / calls) * 29 * DAY) });
  const converse = async (id: string): Promise<void> => {
    const session = await runtime.open({ id, prompt: `Look into order A-${done}` });
    await Promise.all(Array.from({ length: SESSION_CALLS }, () => session.check(callOf(done++))));
    await session.end();
  };
  for (let sessions = 0; done < calls; )
    await Promise.all(Array.from({ length: AT_ONCE }, () => converse(`session-${sessions++}`)));
  await runtime.close();
}

/** A folder that has a store already is taken as it is. */
export async function filledRuntime(folder: string, calls: number): Promise<Runtime> {
  if (!existsSync(join(folder, "store"))) await fill(folder, calls);
  return runtimeOf("calls", folder, {});
}
