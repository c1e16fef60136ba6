import { once } from "node:events";
import { createServer, type Server, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { getRequestListener } from "@hono/node-server";
import { refuseEnrolledUsers } from "../runtime/approvals/approvers.js";
import { createApp } from "./app.js";
import { Problem } from "./problem.js";
import { Service, type ServiceOptions } from "./service.js";
import type { Tokens } from "./tokens.js";

export interface ServerOptions extends ServiceOptions {
  readonly tokens: Tokens;
  readonly host: string;
  readonly port: number;
  readonly allowHosts?: readonly string[];
  /** Whether the store may take no more. */
  readonly isFull?: () => boolean;
  /** How long a client may take to send a request, and a request under way may hold up `close`. */
  readonly patienceSeconds?: number;
}

export interface RunningServer {
  readonly url: string;
  readonly isLoopback: boolean;
  /** Throws, and keeps the old policy, if the new one cannot be loaded. */
  reload(): Promise<void>;
  /** Answers the requests under way, then closes the store. */
  close(): Promise<void>;
}

const MAX_CONNECTIONS = 4096;
const SWEEP_MILLISECONDS = 60_000;
/** Longer than proxies and clients commonly keep a connection, so that they are the ones to close it. */
const IDLE_MILLISECONDS = 95_000;

const NOT_HTTP = new Problem("bad_request", "The request is not valid HTTP.");

function refuseConnection({ code }: NodeJS.ErrnoException, socket: Duplex): void {
  let problem = NOT_HTTP;
  if (code === "ERR_HTTP_REQUEST_TIMEOUT") problem = new Problem("timeout", "The request took too long to arrive.");
  if (code === "HPE_HEADER_OVERFLOW") problem = new Problem("headers_too_large", "The headers are too large.");
  const { status, body } = problem;
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\ncontent-type: application/json\r\nconnection: close`;
  if (socket.writable) socket.write(`${head}\r\ncontent-length: ${body.length}\r\n\r\n${body}`);
  socket.destroy();
}

async function listen(server: Server, host: string, port: number): Promise<AddressInfo> {
  try {
    await once(server.listen(port, host), "listening");
    return server.address() as AddressInfo;
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const why = code === "EADDRINUSE" ? "it is in use. Choose another with --port" : message;
    throw new Error(`cannot listen on port ${port} of ${host}: ${why}`, { cause });
  }
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { tokens, host, port, allowHosts, patienceSeconds = 20, isFull, log } = options;
  const patience = patienceSeconds * 1000;
  const service = new Service(options);
  const server = createServer({
    headersTimeout: patience / 2,
    requestTimeout: patience,
    connectionsCheckingInterval: patience / 10,
    keepAliveTimeout: IDLE_MILLISECONDS,
  });
  server.maxConnections = MAX_CONNECTIONS;
  // For a client that stops reading its answer.
  server.timeout = IDLE_MILLISECONDS;

  let bound: AddressInfo;
  try {
    if (options.store) await refuseEnrolledUsers(options.store);
    await service.sweep();
    bound = await listen(server, host, port);
  } catch (error) {
    await service.runtime.close();
    throw error;
  }
  const isLoopback = /^(?:(?:::ffff:)?127\.|::1$)/.test(bound.address);
  const name = bound.family === "IPv6" ? `[${bound.address}]` : bound.address;
  const hosts =
    isLoopback || allowHosts ? [name, host, ...(allowHosts ?? [])].map((one) => one.toLowerCase()) : undefined;
  const app = createApp(service, { tokens, hosts, log, isFull, isClosing: () => !server.listening });
  const handle = getRequestListener(app.fetch, { hostname: name, errorHandler: () => NOT_HTTP.response() });
  server.on("request", handle).on("checkContinue", handle).on("clientError", refuseConnection);
  server.on("error", ({ message }) => log(message));
  const sweeper = setInterval(() => {
    service.sweep().catch(({ message }: Error) => log(`Old state was not freed: ${JSON.stringify(message)}`));
  }, SWEEP_MILLISECONDS);

  return {
    url: `http://${name}:${bound.port}`,
    isLoopback,
    reload: () => service.reload(),
    async close(): Promise<void> {
      clearInterval(sweeper);
      const deadline = setTimeout(() => server.closeAllConnections(), patience / 2);
      await once(server.close(), "close");
      clearTimeout(deadline);
      await service.runtime.close();
    },
  };
}
