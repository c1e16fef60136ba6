import type { Answer, BodyOf, Endpoint, QueryOf, Schemas } from "../../server/api.js";
import { chosenManifest, storedToken } from "./credentials.js";

export type * from "../../server/api.js";

export interface Input<Name extends Endpoint> {
  readonly id?: string;
  readonly query?: QueryOf<Name>;
  readonly body?: BodyOf<Name>;
  readonly signal?: AbortSignal;
  /** In place of the stored one. */
  readonly token?: string;
}

/** Its message is for people. `status` is 0 where the server did not answer. */
export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Sent to `window` when the server refuses the stored token. */
export const TOKEN_REFUSED = "ahc-token-refused";

function addressOf(path: string, id = "", query: object = {}): string {
  const fields = Object.entries({ manifest: chosenManifest(), ...query })
    .filter(([, value]) => value !== undefined && value !== "")
    .map(([name, value]) => [name, String(value)]);
  return `${path.replace("{id}", encodeURIComponent(id))}?${new URLSearchParams(fields)}`;
}

/** The response itself, for an answer that is a stream. Throws an `ApiError` unless it is a success. */
export async function send<Name extends Endpoint>(endpoint: Name, input: Input<Name> = {}): Promise<Response> {
  const { id, query, body, signal, token = storedToken() } = input;
  const [method, path] = endpoint.split(" ") as [string, string];
  const response = await fetch(addressOf(path, id, query), {
    method,
    headers: token ? { authorization: `Bearer ${token}` } : {},
    body: body === undefined ? undefined : JSON.stringify(body),
    cache: "no-store",
    signal,
  }).catch((error: unknown) => {
    throw signal?.aborted ? error : new ApiError(0, "The server does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const { error } = (await response.json().catch(() => ({}))) as Partial<Schemas["Error"]>;
  if (response.status === 401 && input.token === undefined) dispatchEvent(new Event(TOKEN_REFUSED));
  const message = error?.message ?? `The server answered with status ${response.status}.`;
  throw new ApiError(response.status, message);
}

export async function api<Name extends Endpoint>(endpoint: Name, input?: Input<Name>): Promise<Answer<Name>> {
  const response = await send(endpoint, input);
  return (response.status === 204 ? undefined : await response.json()) as Answer<Name>;
}
