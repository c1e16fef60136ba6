import { approversIn } from "../../runtime/approvals/approvers.js";
import { Approvals, type CallEvent, type EventFilter, type Facilities, History } from "../../runtime/index.js";
import type { CompiledManifest } from "../manifest.js";
import { counted } from "../wording.js";
import { askFindings } from "./asks.js";
import { countOf, neverCalled, unknownTools, unreportedCalls } from "./calls.js";
import { emptyRoles, nearExpiries } from "./declared.js";
import { FINDING_KINDS, type InventoryFinding } from "./finding.js";

export { FINDING_KINDS, type InventoryFinding };

const DEFAULT_SPAN = 30 * 86_400_000;
const RUNNING_MILLISECONDS = 300_000;
/** With fewer calls than this, or than so many for each action, one that was not called may just not have been needed. */
const [ENOUGH_CALLS, CALLS_AN_ACTION] = [20, 3];
/** Of asks and of unknown tools only the latest are read. */
const MOST_READ = 5000;

export interface Inventory {
  /** ISO 8601. */
  readonly since: string;
  readonly calls: number;
  /** Whether there were enough to say that an action is dormant. */
  readonly enoughTraffic: boolean;
  /** The most pressing first. */
  readonly findings: InventoryFinding[];
  readonly notes: string[];
}

export interface InventoryOptions {
  /** Milliseconds since 1970. 30 days ago by default. */
  readonly since?: number;
}

/** What in the manifest lies unused or does not work, by what the store has recorded. */
export async function inventory(
  manifest: CompiledManifest,
  facilities: Facilities,
  options: InventoryOptions = {},
): Promise<Inventory> {
  const [{ policy, merged }, history, now] = [manifest, new History(facilities), (facilities.clock ?? Date.now)()];
  const { since = now - DEFAULT_SPAN } = options;
  const all = (await history.counts({ since, hours: 24 * 365 })).totals;
  const names = new Set(all.map((total) => total.manifest));
  // Where only one manifest has used the store, it is this one even if it was renamed.
  const name = names.size === 1 ? [...names][0] : policy.name;
  const totals = all.filter((total) => total.manifest === name);
  const latest = async (filter: EventFilter, most: number = MOST_READ): Promise<CallEvent[]> =>
    (await history.latest({ manifest: name, since, ...filter }, most)) as CallEvent[];

  const asks = await latest({ verdict: "ask" });
  const first = asks[0] ? Date.parse(asks[0].time) : now;
  const answers = await latest({ kind: "note", name: ["approve", "reject"], since: first }, 4 * MOST_READ);
  const open = new Set((await new Approvals(facilities).list()).map(({ id }) => id));
  const running = await latest({ verdict: "allow", since: now - RUNNING_MILLISECONDS }, 200);
  const unknown = unknownTools(policy, await latest({ reason: "UNKNOWN_TOOL" }));
  // A pack declares the tools of every agent, so that this one leaves some unused says nothing.
  const own = policy.actions.filter((action) => !merged.isIncluded(["actions", action.name]));
  const calls = countOf(totals, ({ kind }) => kind === "call");
  const needed = Math.max(ENOUGH_CALLS, CALLS_AN_ACTION * own.length);
  const enoughTraffic = calls >= needed;

  const findings = [
    ...nearExpiries(manifest, now),
    ...emptyRoles(manifest, await approversIn(facilities.store)),
    ...askFindings(policy, [...asks, ...answers], open),
    ...unreportedCalls(policy, totals, new Set(running.map(({ action }) => action))),
    ...unknown,
    ...(enoughTraffic ? neverCalled(own, totals, calls, unknown) : []),
  ].sort((left, right) => FINDING_KINDS.indexOf(left.kind) - FINDING_KINDS.indexOf(right.kind));
  const notes = [
    !policy.observability.record && "The manifest records no history. Add to it: observability: {record: calls}",
    !enoughTraffic &&
      `Too little traffic to say what is never called: ${counted(calls, "call")}, and that takes ${needed}.`,
    asks.length === MOST_READ && `Only the latest ${MOST_READ} asks were read.`,
  ].filter((note) => note !== false);
  return { since: new Date(since).toISOString(), calls, enoughTraffic, findings, notes };
}
