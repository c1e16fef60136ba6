import { ListTree, SearchX } from "lucide-preact";
import type { VNode } from "preact";
import type { Schemas } from "../../api/client.js";
import { useApi, useStream } from "../../api/hooks.js";
import {
  Ago,
  Button,
  type Column,
  count,
  dollars,
  Empty,
  Input,
  Loaded,
  Notice,
  Page,
  pairsOf,
  sessionAddress,
  Table,
  Text,
  useAddressQuery,
} from "../../ui/index.js";
import { AllControls } from "./controls.js";
import { StateBadge, TaintBadge } from "./marks.js";
import { AllRestrictions } from "./restrictions.js";

type Row = Omit<Schemas["Summaries"]["sessions"][number], "manifest" | "began" | "stopped"> & {
  readonly stopped?: number;
};

const idOf = ({ id }: Row): string => id;

const COLUMNS: readonly Column<Row>[] = [
  {
    title: "Session",
    wide: true,
    cell: ({ id, prompt, user, actor, labels = {} }) => (
      <>
        <a class="row-link" href={sessionAddress(id)}>
          <Text line>{prompt?.trim() || id}</Text>
        </a>
        <small class="muted">
          <Text line>{[user, actor, ...pairsOf(labels)].filter(Boolean).join(" · ")}</Text>
        </small>
      </>
    ),
  },
  { title: "State", cell: ({ state }) => <StateBadge state={state} /> },
  { title: "Tainted by", cell: ({ taint }) => <TaintBadge channels={taint} /> },
  { title: "Calls", numeric: true, cell: ({ calls }) => count(calls) },
  { title: "Stopped", numeric: true, cell: ({ stopped }) => (stopped ? count(stopped) : <span class="muted">–</span>) },
  {
    title: "Spent",
    numeric: true,
    cell: ({ spent }) => (Number(spent) ? dollars(spent) : <span class="muted">–</span>),
  },
  { title: "Last active", numeric: true, cell: ({ last }) => <Ago time={last} /> },
];

/** With no history, a session can still be found and stopped. */
function Unrecorded(): VNode {
  const { data } = useApi("GET /v1/sessions");
  const rows = (data?.sessions ?? [])
    .slice(-200)
    .flatMap((session) =>
      "problem" in session
        ? []
        : { ...session, calls: session.steps, last: new Date(session.began * 1000).toISOString() },
    );
  const columns = COLUMNS.filter(({ title }) => title !== "Stopped").map((column) =>
    column.title === "Last active" ? { ...column, title: "Began" } : column,
  );
  return (
    <>
      <Notice>
        This manifest keeps no history, so sessions have no timeline. To record one, add{" "}
        <code>{"observability: {record: calls}"}</code>.
      </Notice>
      {rows.length > 0 && <Table label="Sessions" columns={columns} rows={rows.reverse()} rowKey={idOf} />}
    </>
  );
}

export function SessionList(): VNode {
  const [{ search, stopped, tainted, cursor }, change] = useAddressQuery();
  const filter = { search, stopped: stopped ? true : undefined, tainted: tainted ? true : undefined };
  const sessions = useApi("GET /v1/history/sessions", { query: { ...filter, cursor } });
  const controls = useApi("GET /v1/controls");
  useStream("history", sessions.reload);
  const toggle = (label: string, name: string, value?: string): VNode => (
    <Button aria-pressed={Boolean(value)} onClick={() => change({ [name]: value ? "" : "true", cursor: "" })}>
      {label}
    </Button>
  );
  const empty =
    search || stopped || tainted || cursor ? (
      <Empty icon={SearchX} title="No session matches">
        A search looks in a session's id, user, actor, labels and first prompt.
      </Empty>
    ) : (
      <Empty icon={ListTree} title="No sessions are recorded yet">
        Each conversation of a guarded agent appears here, with its calls and their decisions.
      </Empty>
    );
  return (
    <Page title="Sessions" description="What agents did" actions={<AllControls controls={controls} />}>
      <AllRestrictions controls={controls} />
      <search class="row session-search">
        <Input
          type="search"
          aria-label="Search sessions"
          placeholder="Search by prompt, user, actor, label or id"
          defaultValue={search}
          onValue={(search) => change({ search, cursor: "" })}
        />
        {toggle("With a stopped call", "stopped", stopped)}
        {toggle("Tainted", "tainted", tainted)}
      </search>
      {controls.data?.record === "none" && <Unrecorded />}
      <Loaded query={sessions}>
        {({ sessions: rows, next }) => (
          <>
            {rows.length > 0 && <Table label="Sessions" columns={COLUMNS} rows={rows} rowKey={idOf} />}
            {rows.length === 0 && controls.data?.record !== "none" && empty}
            <div class="row end">
              {cursor && <Button onClick={() => change({ cursor: "" })}>Newest</Button>}
              {next && <Button onClick={() => change({ cursor: next })}>Older</Button>}
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
