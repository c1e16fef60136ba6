// The process that hooks hand their events to: node dist/resident.js BIN, as launch.ts starts it.
// It may end at any moment, since a hook that gets no answer decides by itself.

import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, rmSync, type Stats, statSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import type { StateLocation } from "../../runtime/location.js";
import { removeOldMarks } from "../local/marks.js";
import { addressOf, claimFile, connectTo, socketFile, withSocketName } from "./address.js";
import { Channel } from "./channel.js";
import { Handler } from "./handler.js";
import { unpackMessage } from "./invocation.js";

const IDLE_MILLISECONDS = 600_000;
const WATCH_MILLISECONDS = 500;
/** Each takes some 100 MB. A script that makes state folder after state folder must not fill the memory. */
const MOST_RESIDENTS = 12;

const location: StateLocation = JSON.parse(process.env.AHC_RESIDENT_STORE ?? "");
const address = addressOf(process.argv[2] ?? "", location);
const file = socketFile(address);
const statusOf = (path: string): Stats | undefined => statSync(path, { throwIfNoEntry: false });

/** A resident ends when its socket is taken away. */
function dismissOldest(): void {
  const sockets = readdirSync(address.folder)
    .filter((name) => name.endsWith(".sock"))
    .map((name) => join(address.folder, name))
    .map((path) => ({ path, since: statusOf(path)?.mtimeMs ?? 0 }))
    .sort((left, right) => right.since - left.since);
  for (const { path } of sockets.slice(MOST_RESIDENTS)) rmSync(path, { force: true });
}

// A hook may have found no resident just before one came up.
if (await connectTo(address)) process.exit();

const handler = new Handler(location);
let connections = 0;
let lastEvent = performance.now();

async function serve(socket: Socket): Promise<void> {
  const channel = new Channel(socket, address.secret);
  await channel.greetHook();
  const message = await channel.receive("event");
  lastEvent = performance.now();
  const outcome = await handler.handle(...unpackMessage(message), () => socket.destroyed);
  channel.send("outcome", Buffer.from(JSON.stringify(outcome)));
}

const server = createServer((socket) => {
  connections++;
  socket.once("close", () => connections--).setTimeout(60_000, () => socket.destroy());
  serve(socket).catch(() => socket.destroy());
});
rmSync(file, { force: true });
await once(
  withSocketName(address, (name) => server.listen(name)),
  "listening",
);
// On Windows it is a named pipe, and no file.
const own = statusOf(file)?.ino;
if (own !== undefined) chmodSync(file, 0o600);
rmSync(claimFile(address), { force: true });
dismissOldest();
removeOldMarks();

const watch = setInterval(() => {
  const isListed = statusOf(file)?.ino === own;
  if (isListed && existsSync(location.folder ?? address.folder) && performance.now() - lastEvent < IDLE_MILLISECONDS)
    return;
  if (isListed) rmSync(file, { force: true });
  if (connections > 0) return;
  clearInterval(watch);
  // Closing the server would remove whichever socket now has its name.
  handler.close().finally(() => process.exit());
}, WATCH_MILLISECONDS);
