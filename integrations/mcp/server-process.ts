import type { ChildProcessByStdio } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import spawn from "cross-spawn";
import { environmentWithoutSecrets } from "../local/environment.js";
import { LineTransport } from "./line-transport.js";

export interface ServerCommand {
  readonly command: readonly string[];
  /** Added to our own. */
  readonly env?: Readonly<Record<string, string>>;
  readonly cwd?: string;
}

/** A server that runs as a child process, in our environment and with our stderr. */
export class ServerProcess extends LineTransport {
  /** By this and `pid` the SDK knows a server on stdio, whose silence on a probe means that it is an old one. */
  readonly stderr = null;
  readonly #server: ServerCommand;
  #child: ChildProcessByStdio<Writable, Readable, null> | undefined;
  #started: Promise<void> | undefined;
  #ended: Promise<unknown> | undefined;

  constructor(server: ServerCommand) {
    super();
    this.#server = server;
  }

  get pid(): number | null {
    return this.#child?.pid ?? null;
  }

  /** It starts with the proxy, before there is a client to connect for. */
  start(): Promise<void> {
    this.#started ??= this.#spawn();
    return this.#started;
  }

  /** Soon, since our own client gives us two seconds and the server would be left. */
  async close(): Promise<void> {
    const child = this.#child;
    if (!child) return;
    child.stdin.end();
    const kill = (): void => {
      child.kill("SIGKILL");
      // A process that it started may hold the pipe open.
      child.stdout.destroy();
    };
    const timers = [setTimeout(() => child.kill("SIGTERM"), 700), setTimeout(kill, 1800)];
    await this.#ended;
    timers.forEach(clearTimeout);
  }

  async #spawn(): Promise<void> {
    const [command = "", ...args] = this.#server.command;
    const [env, cwd] = [{ ...environmentWithoutSecrets(), ...this.#server.env }, this.#server.cwd];
    const child = spawn(command, args, { env, cwd, stdio: ["pipe", "pipe", "inherit"], windowsHide: true });
    this.#child = child as ChildProcessByStdio<Writable, Readable, null>;
    this.#ended = new Promise((resolve) => child.once("close", resolve)).then(() => this.onclose?.());
    child.on("error", (error) => this.onerror?.(error));
    this.attach(this.#child.stdout, this.#child.stdin);
    await once(child, "spawn");
  }
}
