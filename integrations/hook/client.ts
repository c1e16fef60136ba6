// `ahc hook` itself. It runs before and after every tool call, so it loads next to nothing, and leaves the event to a
// resident process that has the policy compiled and the store open.

import { readSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { locateState, type StateLocation } from "../../runtime/location.js";
import { defaultHookState } from "../local/places.js";
import { addressOf, connectTo, type ResidentAddress, socketFile } from "./address.js";
import { Channel } from "./channel.js";
import { failureOf, type HookOutcome, type Invocation, MAX_EVENT_MEBIBYTES, packMessage } from "./invocation.js";

/** Agents let a call through on any other exit code. */
const EXIT_BLOCK = 2;
const USAGE = "usage: ahc hook [manifest] [--agent <name>] [--state <folder>] [--user] [--observe]";
const OPTIONS = ["--state", "--redis", "--redis-prefix", "--audit", "--agent"];
const GREETING_MILLISECONDS = 10_000;
/** Most agents run a call whose hook has timed out, and the shortest of their default time-outs is 30 seconds. */
const DEADLINE_SECONDS = 25;
const TOO_LATE = `there was no decision within ${DEADLINE_SECONDS} seconds. Try again, and if it goes on, run: ahc doctor`;

const millisecondsLeft = (): number => Math.max(1, Math.round((DEADLINE_SECONDS - process.uptime()) * 1000));

function block(error: unknown): never {
  // A trial stops nothing, not even when it fails. Some agents take no output for a failure.
  const observes = process.argv.includes("--observe");
  try {
    writeFileSync(2, `ahc hook: ${failureOf(error).failure}\n`);
    if (observes) writeFileSync(1, process.argv.includes("cursor") ? '{"permission":"allow"}' : "{}");
  } finally {
    process.exit(observes ? 0 : EXIT_BLOCK);
  }
}

/** By hand, as even Node's own parser takes a millisecond to load. */
function readArguments(words: readonly string[]): Omit<Invocation, "cwd" | "env"> & { location: StateLocation } {
  const rest = words.flatMap((word) => (word.startsWith("--") ? word.split(/=(.*)/s, 2) : word));
  const [state, redis, redisPrefix, audit, agent] = OPTIONS.map((name) =>
    rest.includes(name) ? rest.splice(rest.indexOf(name), 2)[1] || block(USAGE) : undefined,
  );
  const [manifest, ...more] = rest.filter((word) => word !== "--user" && word !== "--observe");
  if (more.length > 0 || manifest === "" || manifest?.startsWith("--")) throw new Error(USAGE);
  const named = locateState({ state, redis, redisPrefix, audit }, process.env);
  const found = named.folder || named.redis ? named : locateState({ state: defaultHookState(), audit }, {});
  const location = {
    ...found,
    folder: found.folder && resolve(found.folder),
    audit: found.audit && resolve(found.audit),
  };
  const [isUsers, observes] = [rest.includes("--user"), rest.includes("--observe")];
  return { manifest: manifest && resolve(manifest), location, agent, isUsers, observes };
}

/** Without `process.stdin`, whose streams take longer to load than the event takes to decide. */
function readStandardInput(): Buffer {
  const chunks: Buffer[] = [];
  for (let size = 0; size <= MAX_EVENT_MEBIBYTES * 2 ** 20; ) {
    const buffer = Buffer.allocUnsafe(65_536);
    try {
      const length = readSync(0, buffer);
      if (length === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(buffer.subarray(0, length)));
      size += length;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
  throw new Error(`the event is larger than ${MAX_EVENT_MEBIBYTES} MiB`);
}

/** Undefined if no resident can be had. */
async function askResident(address: ResidentAddress, message: Buffer): Promise<HookOutcome | undefined> {
  const socket = (await connectTo(address)) ?? (await (await import("./launch.js")).launchResident(address));
  if (!socket) return undefined;
  try {
    const channel = new Channel(socket, address.secret);
    socket.setTimeout(Math.min(GREETING_MILLISECONDS, millisecondsLeft()), () => socket.destroy());
    await channel.greetResident();
    socket.setTimeout(millisecondsLeft());
    channel.send("event", message);
    return JSON.parse((await channel.receive("outcome")).toString());
  } catch {
    // Whatever listens there is of no use. The next hook starts a resident in its place.
    socket.destroy();
    rmSync(socketFile(address), { force: true });
    return undefined;
  }
}

async function run(bin: string, words: readonly string[]): Promise<void> {
  const { location, ...named } = readArguments(words);
  const message = packMessage({ ...named, cwd: process.cwd(), env: process.env }, readStandardInput());
  let outcome =
    process.env.AHC_RESIDENT === "off"
      ? undefined
      : await askResident(addressOf(bin, location), message).catch(() => undefined);
  outcome ??= (await import("./launch.js")).decideOnce(bin, location, message, millisecondsLeft()) ?? block(TOO_LATE);
  if ("failure" in outcome) block(outcome.failure);
  if (outcome.output) writeFileSync(1, outcome.output);
}

/** Answers the event on standard input, and ends the process. Whatever goes wrong blocks the call. */
export function runHook(bin: string, words: readonly string[]): void {
  // This also holds if the process runs out of things to wait for.
  process.exitCode = EXIT_BLOCK;
  process.on("uncaughtException", block).on("unhandledRejection", block);
  // Node reports an unhandled rejection only when no promise is left to settle, so the exit waits a turn.
  run(bin, words).then(() => setImmediate(process.exit, 0), block);
}
