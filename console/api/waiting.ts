import { createContext } from "preact";
import { useEffect } from "preact/hooks";
import { api, type Schemas } from "./client.js";
import { type Query, useQuery, useStream } from "./hooks.js";

type Waiting = Query<readonly Schemas["Approval"][]>;

/** The menu and the inbox share one list. */
export const WaitingContext = createContext<Waiting>({ reload() {} });

/** The calls that wait for an answer, oldest first. */
export function useWaiting(): Waiting {
  const waiting = useQuery("waiting", async (signal) => {
    const { approvals } = await api("GET /v1/approvals", { query: { status: "pending", limit: 1000 }, signal });
    return approvals.toSorted((one, other) => one.opened - other.opened);
  });
  useStream("approval", waiting.reload);
  // The stream says nothing when an ask expires.
  useEffect(() => {
    const seconds = Math.min(3600, ...(waiting.data ?? []).map(({ secondsLeft }) => secondsLeft));
    const timer = setTimeout(waiting.reload, (seconds + 1) * 1000);
    return () => clearTimeout(timer);
  }, [waiting.data]);
  return waiting;
}
