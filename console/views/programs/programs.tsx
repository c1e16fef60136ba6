import { Sparkles, Workflow } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useRoute } from "preact-iso";
import { type Answer, api } from "../../api/client.js";
import { useAction, useApi, useMe } from "../../api/hooks.js";
import { Button, Empty, ErrorNotice, Loaded, Notice, Page, plural, Table, Text } from "../../ui/index.js";
import { Working } from "../authoring/parts.js";
import { ProgramPage, Status } from "./program.js";
import "./programs.css";

function List({ programs }: Pick<Answer<"GET /v1/programs">, "programs">): VNode {
  if (programs.length === 0) {
    return (
      <Empty icon={Workflow} title="No programs yet">
        A program is routine work as a few lines of code, which people review and sign. Find candidates in the recorded
        sessions, here or with <code>ahc program extract</code>. That works best where the manifest has{" "}
        <code>{"observability: {record: all}"}</code>.
      </Empty>
    );
  }
  return (
    <Table
      label="Programs"
      rows={programs}
      rowKey={({ name }) => name}
      columns={[
        {
          title: "Program",
          cell: ({ name }) => (
            <a class="row-link" href={`/programs/${name}`}>
              {name}
            </a>
          ),
        },
        { title: "Status", cell: ({ status }) => <Status status={status} /> },
        {
          title: "About",
          wide: true,
          cell: (one) => <Text line>{"problem" in one ? one.problem : one.description || one.tools.join(", ")}</Text>,
        },
        { title: "Reviews", numeric: true, cell: (one) => ("reviews" in one ? one.reviews.length : "") },
      ]}
    />
  );
}

export function Programs(): VNode {
  const [{ name }, listing, me] = [useRoute().params, useApi("GET /v1/programs"), useMe()];
  const [{ busy, error, run }, [found, setFound]] = [useAction(), useState<Answer<"POST /v1/programs">>()];
  const editable = listing.data?.editable === true;
  useEffect(() => void (name || listing.reload()), [name]);
  if (name) return <ProgramPage key={name} name={name} editable={editable} />;

  const extract = () => api("POST /v1/programs").then(setFound).finally(listing.reload);
  const actions = editable && me.can("extractPrograms") && (
    <Button kind="primary" icon={Sparkles} busy={busy} onClick={() => run(extract)}>
      Find candidates
    </Button>
  );
  return (
    <Page title="Programs" description={listing.data && !editable && "Read-only, as editing is off."} actions={actions}>
      <ErrorNotice error={error} />
      {busy && <Working>Looking for sequences of calls that recur…</Working>}
      {found && !busy && (
        <Notice tone={found.proposed.length > 0 ? "good" : "neutral"}>
          Found {plural(found.proposed.length, "new candidate")} in {plural(found.sessions, "recorded session")}.
        </Notice>
      )}
      <Loaded query={listing}>{({ programs }) => <List programs={programs} />}</Loaded>
    </Page>
  );
}
