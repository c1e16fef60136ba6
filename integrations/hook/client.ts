// `ahc hook` itself. It runs before and after every tool call, so it loads next to nothing, and leaves the event to a
// resident process that has the policy compiled and the store open.

import { readSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { locateState, type StateLocation } from "../../runtime/location.js";
import { type Address, addressOf, connectTo, socketFile } from "./address.js";
import { Channel } from "./channel.js";
import { failureOf, type Invocation, MAX_EVENT_MEBIBYTES, type Outcome } from "./invocation.js";

/** Agents let a call through on any other exit code. */
const EXIT_BLOCK = 2;
const USAGE = "usage: ahc hook <manifest> --state <folder> [--agent <name>]";
const OPTIONS = ["--state", "--redis", "--redis-prefix", "--audit", "--agent"];
const GREETING_MILLISECONDS = 10_000;
const OUTCOME_MILLISECONDS = 20_000;

function block(error: unknown): never {
  try {
    writeFileSync(2, `ahc hook: ${failureOf(error).failure}\n`);
  } finally {
    process.exit(EXIT_BLOCK);
  }
}

/** By hand, as even Node's own parser takes a millisecond to load. */
function readArguments(words: readonly string[]): { manifest: string; location: StateLocation; agent?: string } {
  const rest = words.flatMap((word) => (word.startsWith("--") ? word.split(/=(.*)/s, 2) : word));
  const [state, redis, redisPrefix, audit, agent] = OPTIONS.map((name) =>
    rest.includes(name) ? rest.splice(rest.indexOf(name), 2)[1] || block(USAGE) : undefined,
  );
  const found = locateState({ state, redis, redisPrefix, audit }, process.env);
  const [manifest] = rest;
  if (!manifest || rest.length > 1 || !(found.folder || found.redis)) throw new Error(USAGE);
  const location = {
    ...found,
    folder: found.folder && resolve(found.folder),
    audit: found.audit && resolve(found.audit),
  };
  return { manifest: resolve(manifest), location, agent };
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
async function askResident(address: Address, invocation: Invocation, event: Buffer): Promise<Outcome | undefined> {
  const socket = (await connectTo(address)) ?? (await (await import("./launch.js")).launchResident(address));
  if (!socket) return undefined;
  try {
    const channel = new Channel(socket, address.secret);
    socket.setTimeout(GREETING_MILLISECONDS, () => socket.destroy());
    await channel.greetResident();
    socket.setTimeout(OUTCOME_MILLISECONDS);
    channel.send("event", Buffer.concat([Buffer.from(`${JSON.stringify(invocation)}\n`), event]));
    return JSON.parse((await channel.receive("outcome")).toString());
  } catch {
    // Whatever listens there is of no use. The next hook starts a resident in its place.
    socket.destroy();
    rmSync(socketFile(address), { force: true });
    return undefined;
  }
}

async function handleHere(location: StateLocation, invocation: Invocation, event: Buffer): Promise<Outcome> {
  const { Handler } = await import("./handler.js").catch((error: Error) => block(`cannot start: ${error.message}`));
  const handler = new Handler(location);
  return handler.handle(invocation, event).finally(() => handler.close());
}

async function run(bin: string, words: readonly string[]): Promise<void> {
  const { location, ...named } = readArguments(words);
  const event = readStandardInput();
  const invocation = { ...named, cwd: process.cwd(), env: process.env };
  const asked =
    process.env.AHC_RESIDENT === "off"
      ? undefined
      : await askResident(addressOf(bin, location), invocation, event).catch(() => undefined);
  const outcome = asked ?? (await handleHere(location, invocation, event));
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
