import { once, setMaxListeners } from "node:events";
import { createServer, type Server, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { getRequestListener } from "@hono/node-server";
import type { HttpCaller } from "./access.js";
import { createApp } from "./app.js";
import { Problem } from "./problem.js";
import type { ConsoleOptions } from "./route.js";
import { AUTHORING_ROUTES, ROUTES } from "./routes.js";
import { Service, type ServiceOptions } from "./service.js";
import { SignIn, type SignInRole } from "./sign-in.js";
import type { Tokens } from "./tokens.js";
import { Webhook, type WebhookOptions } from "./webhook.js";

interface ServerOptions extends ServiceOptions {
  readonly tokens: Tokens;
  /** More manifests, each with a store and an agent's token of its own. */
  readonly others?: readonly (ServiceOptions & { readonly agentToken: string })[];
  readonly webhook?: WebhookOptions;
  readonly console?: ConsoleOptions;
  readonly host: string;
  readonly port: number;
  readonly allowHosts?: readonly string[];
  /** How long a client may take to send a request, and a request under way may hold up `close`. */
  readonly patienceSeconds?: number;
}

export interface RunningServer {
  readonly url: string;
  readonly isLoopback: boolean;
  /** One for each manifest. */
  readonly services: readonly Service[];
  /** An address that signs one browser in, within 15 minutes. */
  signInLink(role?: SignInRole): string;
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

/** Each token, and whose it is. */
function callersOf({ tokens, others = [] }: ServerOptions, services: readonly Service[]): [string, HttpCaller][] {
  const agents = [tokens.agent, ...others.map(({ agentToken }) => agentToken)];
  const callers = agents.map((token, index): [string, HttpCaller] => [
    token,
    { role: "agent", services: services.slice(index, index + 1) },
  ]);
  callers.push([tokens.operator, { role: "operator", services }]);
  if (tokens.viewer) callers.push([tokens.viewer, { role: "viewer", services }]);
  if (new Map(callers).size === callers.length) return callers;
  throw new Error(
    "Each token must differ from the others, or an agent could approve its own calls or reach another's.",
  );
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { tokens, host, port, allowHosts, patienceSeconds = 20, others = [], webhook, console, log } = options;
  const patience = patienceSeconds * 1000;
  const services = [options, ...others].map((one) => new Service(one));
  const callers = callersOf(options, services);
  const signIn = new SignIn(tokens.operator, options.clock);
  const webhooks = webhook ? services.map((service) => new Webhook(service, webhook)) : [];
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const release = async (): Promise<void> => {
    await Promise.all(webhooks.map((one) => one.close()));
    await Promise.all(services.map(({ runtime }) => runtime.close()));
  };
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
    for (const part of [...services, ...webhooks]) await part.start();
    if (console?.editing && console.decides) for (const service of services) await service.resumeShadow();
    bound = await listen(server, host, port);
  } catch (error) {
    await release();
    throw error;
  }
  const isLoopback = /^(?:(?:::ffff:)?127\.|::1$)/.test(bound.address);
  const name = bound.family === "IPv6" ? `[${bound.address}]` : bound.address;
  const hosts =
    isLoopback || allowHosts ? [name, host, ...(allowHosts ?? [])].map((one) => one.toLowerCase()) : undefined;
  const routes = console ? [...ROUTES, ...AUTHORING_ROUTES] : ROUTES;
  const app = createApp({ services, callers, routes, signIn, hosts, console, closing: closing.signal });
  const handle = getRequestListener(app.fetch, { hostname: name, errorHandler: () => NOT_HTTP.response() });
  server.on("request", handle).on("checkContinue", handle).on("clientError", refuseConnection);
  server.on("error", ({ message }) => log(message));
  const sweeper = setInterval(() => {
    for (const part of [...services, ...webhooks])
      part.sweep().catch(({ message }: Error) => log(`Old state was not freed: ${JSON.stringify(message)}`));
  }, SWEEP_MILLISECONDS);

  const url = `http://${name}:${bound.port}`;
  // An address for every interface is none that a browser opens.
  const browsable = ["0.0.0.0", "::"].includes(bound.address) ? `http://127.0.0.1:${bound.port}` : url;
  return {
    url,
    services,
    signInLink: (role = "operator") => browsable + signIn.newLink(role).path,
    isLoopback,
    reload: async () => void (await Promise.all(services.map((service) => service.reload()))),
    async close(): Promise<void> {
      clearInterval(sweeper);
      closing.abort();
      const deadline = setTimeout(() => server.closeAllConnections(), patience / 2);
      await once(server.close(), "close");
      clearTimeout(deadline);
      await release();
    },
  };
}
