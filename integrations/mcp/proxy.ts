import type { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { type Greeting, ServerConnection, type ServerTarget } from "./connect.js";
import { Front } from "./front.js";
import { TrafficGuard, type TrafficGuardOptions } from "./guard.js";
import { listenForChanges } from "./subscriptions.js";
import { Upstream } from "./upstream.js";
import { Wire } from "./wire.js";

interface ProxyOptions extends TrafficGuardOptions {
  readonly target: ServerTarget;
  /** Hears of trouble that does not end the proxy. */
  readonly warn: (error: Error) => void;
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** How long requests may still take once either side has ended. */
const DRAIN_MILLISECONDS = 10_000;

/** A promise, with the function that fulfils it. */
function awaited<Value>(): [Promise<Value>, (value: Value) => void] {
  let fulfil: (value: Value) => void = () => {};
  const promise = new Promise<Value>((resolve) => {
    fulfil = resolve;
  });
  return [promise, fulfil];
}

function causesOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const cause = error.cause === undefined ? "" : causesOf(error.cause);
  return error.message.includes(cause) ? error.message : `${error.message}: ${cause}`;
}

/** Serves one client on standard input and output until it leaves. Throws if the server fails or ends first. */
export async function runProxy(options: ProxyOptions): Promise<void> {
  const { target, warn } = options;
  const guard = await TrafficGuard.open(options);
  const [ended, end] = awaited<Error | undefined>();
  const [signalled, signal] = awaited<void>();
  const [connected, connect] = awaited<Upstream>();
  const [ready, becomeReady] = awaited<void>();
  let front: Front;
  let upstream: Upstream | undefined;
  let failure: Error | undefined;
  const fail = (what: string, cause: unknown): void => {
    failure ??= new Error(`${what}: ${causesOf(cause)}`);
    end(failure);
  };

  const connection = new ServerConnection(target, {
    question: (question, cancelled) =>
      ready.then(() => guard.screen(question)).then((screened) => front.ask(screened, cancelled)),
    notification: async (notification) => {
      if (notification.method === "notifications/progress") upstream?.hearProgress(notification.params ?? {});
      else await ready.then(() => front.notify(notification));
    },
    trouble: warn,
    ended: () => end(new Error("the server has ended")),
  });

  const open = async (greeting: Greeting): Promise<Upstream> => {
    const client = await connection.open(greeting).catch((error: unknown) => {
      fail("cannot connect to the server", error);
      throw error;
    });
    const opened = new Upstream(client, (question) => guard.screen(question));
    if (opened.isNew) await listenForChanges(client).catch(warn);
    return opened;
  };

  const wire = new Wire({
    listening: (id, uris) => void connected.then(({ subscriptions }) => subscriptions.add(id, uris)).catch(warn),
    cancelled: (id) => void connected.then(({ subscriptions }) => subscriptions.remove(id)),
    ended: () => end(undefined),
  });

  // It is called again if a client tries the new revision and then falls back to the old.
  const newServer = async ({ era }: { era: string }): Promise<Server> => {
    if (failure) throw failure;
    upstream ??= await open(wire.greeting(era === "modern"));
    connect(upstream);
    front = new Front({ guard, upstream }, era === "modern", () => becomeReady());
    front.server.onerror = warn;
    return front.server;
  };

  await connection.start().catch((error: unknown) => fail("cannot start the server", error));
  if (failure) throw failure;
  for (const name of SIGNALS) process.on(name, signal);
  const served = serveStdio(newServer, { transport: wire, onerror: (error) => failure || warn(error) });
  const outcome = await Promise.race([ended, signalled]);
  await Promise.race([wire.answered(DRAIN_MILLISECONDS), signalled]);
  const problem = failure ?? outcome;
  await served.close();
  await wire.close();
  await connection.close();
  for (const name of SIGNALS) process.off(name, signal);
  if (problem) throw problem;
}
