import { watchFile } from "node:fs";
import type { EngineName } from "../backends/names.js";
import { openState } from "../runtime/folder.js";
import type { StateLocation } from "../runtime/location.js";
import { loadManifest, toServed } from "../server/manifest.js";
import type { RunningServer } from "../server/server.js";
import type { ServedPolicies } from "../server/service.js";
import type { Tokens } from "../server/tokens.js";
import { readManifest } from "./manifest.js";

/** Unlike a reload, the first reading prints its errors as other commands do. */
export async function readServed(file: string, backend?: EngineName): Promise<ServedPolicies> {
  return toServed(readManifest(file), backend);
}

/** Prints the greeting once signals are handled, and closes the server on SIGINT or SIGTERM. */
export async function untilSignal(server: Pick<RunningServer, "reload" | "close">, greeting: string[]): Promise<void> {
  // A reload that fails has logged why.
  process.on("SIGHUP", () => server.reload().catch(() => {}));
  const stopped = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  console.log(greeting.join("\n"));
  await stopped;
  await server.close();
}

/** A server on loopback, for one person who may edit the manifest. */
export async function startConsole(
  file: string,
  location: StateLocation,
  tokens: Tokens,
  port: number,
  { decides = true } = {},
): Promise<RunningServer> {
  const { startServer } = await import("../server/server.js");
  const server = await startServer({
    file,
    policies: await readServed(file),
    load: () => loadManifest(file),
    ...(await openState(location)),
    console: { editing: true, decides },
    tokens,
    host: "127.0.0.1",
    port,
    maxSessions: 10_000,
    log: (line) => console.error(`ahc: ${line}`),
  });
  // The hook decides by the file as it is now, so the console must too. A reload that fails has logged why.
  watchFile(file, { persistent: false, interval: 500 }, () => server.reload().catch(() => {}));
  return server;
}
