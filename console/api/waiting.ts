import { createContext } from "preact";
import { api, type Schemas } from "./client.js";
import { type Query, useAfter, useQuery, useStream } from "./hooks.js";

type Waiting = Query<readonly Schemas["Approval"][]>;

/** The menu and the inbox share one list. */
export const WaitingContext = createContext<Waiting>({ reload() {} });

/** Loads again when the first of these asks expires, of which the stream says nothing. */
export function useExpiry({ data, reload }: Query<unknown>, asks: Waiting["data"] = []): void {
  const seconds = Math.min(3600, ...asks.map(({ secondsLeft }) => secondsLeft));
  useAfter(data, (seconds + 1) * 1000, reload);
}

/** The calls that wait for an answer, oldest first. */
export function useWaiting(): Waiting {
  const waiting = useQuery("waiting", async (signal) => {
    const { approvals } = await api("GET /v1/approvals", { query: { status: "pending", limit: 1000 }, signal });
    return approvals.toSorted((one, other) => one.opened - other.opened);
  });
  useStream("approval", waiting.reload);
  useExpiry(waiting, waiting.data);
  return waiting;
}
