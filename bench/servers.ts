import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "./redis-server.js";
import { AHC, scratchFolder, scratchManifest } from "./scratch.js";

/** The agent's, on every server that is started here. */
export const token = randomUUID();

const env = { PATH: process.env.PATH, XDG_STATE_HOME: scratchFolder(), AHC_AGENT_TOKEN: token };

/** Gives the server's address once it is healthy. It ends with this process. */
export async function start(program: string, argumentsFor: (port: number) => string[]): Promise<string> {
  const port = await freePort();
  const server = spawn(program, argumentsFor(port), { env, stdio: ["ignore", "ignore", "inherit"] });
  server.unref();
  process.prependOnceListener("exit", () => server.kill("SIGKILL"));
  const url = `http://127.0.0.1:${port}`;
  for (let tries = 0; tries < 300 && server.exitCode === null; tries++) {
    await sleep(100);
    if ((await fetch(`${url}/health`).catch(() => undefined))?.ok) return url;
  }
  throw new Error(`${program} did not start.`);
}

/** `manifest` is its text. */
export function serve(manifest: string, ...flags: string[]): Promise<string> {
  const file = scratchManifest(manifest);
  return start(process.execPath, (port) => [AHC, "serve", file, "--port", `${port}`, ...flags]);
}

export async function post(url: URL, body: RequestInit["body"]): Promise<Record<string, unknown>> {
  const response = await fetch(url, { method: "POST", headers: { authorization: `Bearer ${token}` }, body });
  if (!response.ok) throw new Error(`${url} answered ${await response.text()}`);
  return response.status === 204 ? {} : (response.json() as Promise<Record<string, unknown>>);
}

/** Gives its path. */
export async function openSession(server: string): Promise<string> {
  return `/v1/sessions/${(await post(new URL("/v1/sessions", server), '{"trust": "trusted"}')).id}`;
}
