import { connect } from "node:net";
import { median, quantile } from "./timing.js";

export interface LoadTarget {
  readonly url: URL;
  readonly token: string;
  readonly bodies: readonly string[];
  /** One for each body, in place of the path of `url`. */
  readonly paths?: readonly string[];
}

export interface Load {
  readonly perSecond: number;
  /** The milliseconds of each request. */
  readonly latencies: readonly number[];
}

const SILENCE_MILLISECONDS = 10_000;

export function roundsOf(argument = "5"): number {
  if (!/^(?:[1-9]\d?|100)$/.test(argument)) throw new Error("Give 1 to 100 rounds.");
  return Number(argument);
}

export function spreadOf(latencies: readonly number[]): object {
  return { "median, ms": median(latencies), "99th percentile, ms": quantile(latencies, 0.99) };
}

function encode({ url, token, bodies, paths }: LoadTarget): Buffer[] {
  const head = (path = url.pathname): string =>
    `POST ${path} HTTP/1.1\r\nhost: ${url.host}\r\nauthorization: Bearer ${token}\r\n`;
  return bodies.map((body, index) =>
    Buffer.from(
      `${head(paths?.[index])}content-type: application/json\r\ncontent-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`,
    ),
  );
}

function isWhole(answer: string): boolean {
  const end = answer.indexOf("\r\n\r\n");
  const length = /content-length: (\d+)/i.exec(answer)?.[1];
  return end >= 0 && answer.length >= end + 4 + Number(length);
}

/**
 * Sends requests until `most` are answered or the time is up, each connection waiting for one answer before its next
 * request. On bare sockets, since Node's client takes more time than its server and would be what is measured.
 */
export async function drive(
  target: LoadTarget,
  connections: number,
  most: number,
  milliseconds: number,
): Promise<Load> {
  const requests = encode(target);
  const latencies: number[] = [];
  let sent = 0;
  const start = performance.now();
  const converse = (resolve: () => void, reject: (error: Error) => void): void => {
    const socket = connect({ host: target.url.hostname, port: Number(target.url.port), noDelay: true });
    let [answer, sentAt] = ["", 0];
    const next = (): void => {
      [answer, sentAt] = ["", performance.now()];
      if (sent < most && sentAt - start < milliseconds) socket.write(requests[sent++ % requests.length] as Buffer);
      else {
        resolve();
        socket.destroy();
      }
    };
    socket.setTimeout(SILENCE_MILLISECONDS, () => socket.destroy());
    socket.on("connect", next).on("error", reject);
    socket.on("close", () => reject(new Error(`${target.url} stopped answering.`)));
    socket.on("data", (chunk: Buffer) => {
      answer += chunk.toString("latin1");
      if (!isWhole(answer)) return;
      latencies.push(performance.now() - sentAt);
      if (answer.startsWith("HTTP/1.1 200")) next();
      else socket.destroy(new Error(`${target.url} answered:\n${answer}`));
    });
  };
  await Promise.all(Array.from({ length: connections }, () => new Promise<void>(converse)));
  return { perSecond: (1000 * latencies.length) / (performance.now() - start), latencies };
}
