import type { EngineName } from "../backends/names.js";
import { toServed } from "../server/manifest.js";
import type { RunningServer } from "../server/server.js";
import type { ServedPolicies } from "../server/service.js";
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
