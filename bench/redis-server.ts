import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findProgram } from "../backends/programs.js";

export const REDIS = {
  name: "redis-server",
  variable: "AHC_REDIS_SERVER",
  version: "8.8.0",
  homepage: "https://redis.io",
};

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

/** A real server on loopback, for benchmarks and tests. Its data and its port outlast `stop` and `start`. */
export class RedisServer {
  port = 0;
  process: ChildProcess | undefined;
  readonly #settings: readonly string[];
  #folder = "";

  /** `settings` are lines of redis.conf. */
  constructor(settings: readonly string[] = ["appendonly yes"]) {
    this.#settings = settings;
  }

  get url(): string {
    return `redis://127.0.0.1:${this.port}`;
  }

  /** `launcher` is a command that runs it in its own place, such as `strace -D`. */
  async start(launcher: readonly string[] = []): Promise<this> {
    const program = await findProgram(REDIS);
    if (!this.#folder) {
      this.#folder = mkdtempSync(join(tmpdir(), "ahc-redis-"));
      this.port = await freePort();
      const lines = ["bind 127.0.0.1", `port ${this.port}`, 'save ""', ...this.#settings];
      writeFileSync(join(this.#folder, "redis.conf"), lines.join("\n"));
    }
    const mode = this.#settings.some((line) => line.startsWith("sentinel")) ? ["--sentinel"] : [];
    const [command, ...words] = [...launcher, program, "redis.conf", ...mode];
    const child = spawn(command as string, words, { cwd: this.#folder });
    this.process = child;
    return new Promise((resolve, reject) => {
      let output = "";
      child.stdout.on("data", (chunk) => {
        output += chunk;
        if (/Ready to accept connections|\+monitor/.test(output)) resolve(this);
      });
      child.on("exit", () => reject(new Error(`Redis did not start.\n${output}`)));
    });
  }

  /** As a crash does. */
  async stop(): Promise<void> {
    if (this.process?.kill("SIGKILL")) await once(this.process, "exit");
  }

  async remove(): Promise<void> {
    await this.stop();
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
