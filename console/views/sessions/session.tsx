import { ChevronRight, SearchX } from "lucide-preact";
import type { VNode } from "preact";
import { ApiError, api, type Schemas } from "../../api/client.js";
import { useApi, useQuery, useStream } from "../../api/hooks.js";
import { Empty, Loaded, onDemand, Page, sessionAddress, Tabs, Text } from "../../ui/index.js";
import { SessionControls } from "./controls.js";
import { AllRestrictions, SessionRestrictions } from "./restrictions.js";
import { SaveScenario } from "./scenario.js";
import { SessionSummary } from "./summary.js";
import { Timeline } from "./timeline.js";

const Graph = onDemand(() => import("./graph.js").then(({ Graph }) => Graph));

/** More could not be read. */
const MOST_FLOWS = 80;

/** A session that has ended has no status, and a sub-agent no summary. */
function unlessMissing(error: unknown): undefined {
  if (error instanceof ApiError && error.status === 404) return undefined;
  throw error;
}

export function SessionPage({ id, tab }: { readonly id: string; readonly tab?: string }): VNode {
  const session = useQuery(id, async (signal) => {
    const [summary, status, limits] = await Promise.all([
      api("GET /v1/sessions/{id}/summary", { id, signal }).catch(unlessMissing),
      api("GET /v1/sessions/{id}", { id, signal }).catch(unlessMissing),
      api("GET /v1/sessions/{id}/budgets", { id, signal }).catch(unlessMissing),
    ]);
    return { summary, status, budgets: limits?.budgets };
  });
  const controls = useApi("GET /v1/controls");
  const openings = useApi("GET /v1/history", { query: { session: id, kind: ["open"], oldestFirst: true, limit: 200 } });
  // It reads the whole session. The timeline needs it only to name the steps that tainted.
  const isTainted = Boolean(session.data?.summary?.taint.length);
  const graph = useApi(
    "GET /v1/sessions/{id}/graph",
    tab === "graph" || isTainted ? { id, query: { flows: MOST_FLOWS } } : false,
  );
  const isOwn = ({ session, root, above }: Schemas["Event"]): boolean => [session, root, ...(above ?? [])].includes(id);
  useStream("history", (event) => {
    if (!isOwn(event)) return;
    session.reload();
    if (event.kind === "open") openings.reload();
    if (event.tainted || tab === "graph") graph.reload();
  });

  const { summary, status, budgets } = session.data ?? {};
  const agents = new Map<string, string>();
  for (const event of openings.data?.events ?? []) {
    if (event.kind === "open" && event.parent)
      agents.set(event.session, [`Sub-agent ${agents.size + 1}`, event.actor].filter(Boolean).join(", "));
  }
  const operating = status && controls.data && { status, controls: controls.data, reload: session.reload };
  const title = (
    <span class="trail">
      <a href="/sessions">Sessions</a>
      <ChevronRight size={14} />
      <Text line>{summary?.prompt?.trim() || agents.get(id) || id}</Text>
    </span>
  );
  const actions = (
    <>
      {summary && summary.calls > 0 && <SaveScenario id={id} />}
      {operating && <SessionControls {...operating} />}
    </>
  );
  const tabs = [
    { href: sessionAddress(id), label: "Timeline", current: tab !== "graph" },
    { href: `${sessionAddress(id)}/graph`, label: "Graph", current: tab === "graph" },
  ];
  const isUnknown = session.data && !summary && !status && openings.data?.events.length === 0;
  return (
    <Page title={title} actions={actions} fill>
      {isUnknown ? (
        <Empty icon={SearchX} title="There is no such session">
          It has ended and its history is erased, or it is on another store.
        </Empty>
      ) : (
        <div class="session">
          <div class="session-main">
            <AllRestrictions controls={controls} />
            {operating && <SessionRestrictions {...operating} />}
            <Tabs label="Views of the session" tabs={tabs} />
            {tab === "graph" ? <Graph id={id} query={graph} /> : <Timeline {...{ id, agents, isOwn }} />}
          </div>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be within the keyboard's reach */}
          <section class="session-side" aria-label="About the session" tabIndex={0}>
            <Loaded query={session}>
              {() => <SessionSummary {...{ id, summary, status, budgets, agents }} nodes={graph.data?.nodes} />}
            </Loaded>
          </section>
        </div>
      )}
    </Page>
  );
}
