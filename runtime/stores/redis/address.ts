import { readFileSync } from "node:fs";
import type { ConnectionOptions } from "node:tls";

export interface RedisEndpoint {
  readonly host: string;
  readonly port: number;
}

export interface Login {
  readonly username?: string;
  readonly password?: string;
  readonly database?: number;
}

/** All that a URL says about a deployment of Redis. */
export interface RedisAddress {
  /** The server, or the Sentinels, or some nodes of a Cluster. */
  readonly seeds: readonly RedisEndpoint[];
  readonly login: Login;
  readonly sentinel?: { readonly name: string; readonly login: Login };
  readonly tls?: Pick<ConnectionOptions, "ca" | "cert" | "key" | "servername">;
  /** How many must hold a write before it counts. By default one, where there is one. */
  readonly replicas?: number;
  readonly acceptsDataLoss: boolean;
}

// `URL` takes only one host, so the list of them is cut out first.
const FORM = /^redis(s?)(?:\+(sentinel|cluster))?:\/\/([^/?#]*@)?([^/?#]*)(.*)$/i;
const TLS_PARAMETERS = ["ca", "cert", "key", "servername"];
const SENTINEL_PARAMETERS = ["sentinel-username", "sentinel-password"];

/** The URL may hold a password, so no error repeats it. */
function invalid(problem: string): never {
  throw new Error(`The Redis address is not valid: ${problem}.`);
}

function endpointOf(text: string, defaultPort: number): RedisEndpoint {
  if (!URL.canParse(`redis://${text}`)) invalid("write each server as HOST:PORT, and percent-encode a password");
  const { hostname, port } = new URL(`redis://${text}`);
  return { host: hostname.replace(/^\[|\]$/g, "") || "localhost", port: port ? Number(port) : defaultPort };
}

function decoded(text: string): string | undefined {
  try {
    return decodeURIComponent(text) || undefined;
  } catch {
    return invalid("write a % as %25");
  }
}

function wholeNumber(text: string | undefined, what: string): number | undefined {
  if (text === undefined) return undefined;
  return /^\d{1,6}$/.test(text) ? Number(text) : invalid(`${what} must be a whole number`);
}

function tlsOf({ ca, cert, key, servername }: Record<string, string | undefined>): RedisAddress["tls"] {
  const read = (file: string | undefined): Buffer | undefined => (file ? readFileSync(file) : undefined);
  return { ca: read(ca), cert: read(cert), key: read(key), servername };
}

export function parseAddress(url: string): RedisAddress {
  const [, secure, kind, user = "", hosts = "", rest] =
    FORM.exec(String(url).trim()) ??
    invalid("it must begin with redis://, redis+sentinel:// or redis+cluster://, or with rediss for TLS");
  const isSentinel = kind?.toLowerCase() === "sentinel";
  const seeds = hosts.split(",").map((host) => endpointOf(host, isSentinel ? 26379 : 6379));
  if (!kind && seeds.length > 1) invalid("only redis+sentinel:// and redis+cluster:// take several servers");

  const { username, password, pathname, search } = new URL(`redis://${user}host${rest}`);
  // A plus in a password or a file's name is no space.
  const given: Record<string, string | undefined> = Object.fromEntries(
    new URLSearchParams(search.replaceAll("+", "%2B")),
  );
  const known = ["accept-data-loss", "replicas"].concat(
    secure ? TLS_PARAMETERS : [],
    isSentinel ? SENTINEL_PARAMETERS : [],
  );
  const unknown = Object.keys(given).find((name) => !known.includes(name));
  if (unknown !== undefined) invalid(`it has no parameter "${unknown}". This kind has: ${known.join(", ")}`);
  const accepts = given["accept-data-loss"] ?? "false";
  if (accepts !== "true" && accepts !== "false") invalid("accept-data-loss must be true or false");

  const path = pathname.split("/").filter(Boolean).map(decoded);
  const name = isSentinel && (path.shift() ?? invalid("name the primary, as in redis+sentinel://HOST:26379/mymaster"));
  const database = wholeNumber(path.join("/") || undefined, "the database");
  const sentinelLogin = { username: given["sentinel-username"], password: given["sentinel-password"] };
  return {
    seeds,
    login: { username: decoded(username), password: decoded(password), database },
    sentinel: name ? { name, login: sentinelLogin } : undefined,
    tls: secure ? tlsOf(given) : undefined,
    replicas: wholeNumber(given.replicas, "replicas"),
    acceptsDataLoss: accepts === "true",
  };
}
