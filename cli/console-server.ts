import { watchFile } from "node:fs";
import { openState } from "../runtime/folder.js";
import type { StateLocation } from "../runtime/location.js";
import { loadManifest } from "../server/manifest.js";
import type { RunningServer } from "../server/server.js";
import type { Tokens } from "../server/tokens.js";
import { readServed } from "./serving.js";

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
