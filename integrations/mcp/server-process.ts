import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

/** A longer line ends the connection. It is far above what a session takes, so that a large call gets a refusal. */
export const MOST_LINE_BYTES = 256 * 2 ** 20;

/** With these a server could sign the audit log, approve its own calls or reach the store. */
const OUR_SECRETS = /^AHC_.*(?:KEY|CREDENTIAL|TOKEN|URL)$/;

/** A server that runs as a child process, in our environment and with our stderr. */
export class ServerProcess extends StdioClientTransport {
  #started: Promise<void> | undefined;
  #closed: Promise<void> | undefined;

  constructor([command = "", ...args]: readonly string[]) {
    const inherited = Object.entries(process.env).filter(([name]) => !OUR_SECRETS.test(name));
    const env = Object.fromEntries(inherited) as Record<string, string>;
    super({ command, args, env, maxBufferSize: MOST_LINE_BYTES });
  }

  /** It starts with the proxy, before there is a client to connect for. */
  override start(): Promise<void> {
    this.#started ??= super.start();
    return this.#started;
  }

  override close(): Promise<void> {
    this.#closed ??= this.#end();
    return this.#closed;
  }

  /** Sooner than the SDK would, since our own client gives us no longer than that and the server would be left. */
  async #end(): Promise<void> {
    const { pid } = this;
    const send = (signal: NodeJS.Signals): void => {
      try {
        if (pid !== null) process.kill(pid, signal);
      } catch {
        // It has ended already.
      }
    };
    const timers = [setTimeout(send, 700, "SIGTERM"), setTimeout(send, 1800, "SIGKILL")];
    await super.close();
    timers.forEach(clearTimeout);
  }
}
