import type { VNode } from "preact";
import { api } from "../../api/client.js";
import { useAction, useApi, useMe, useStream } from "../../api/hooks.js";
import { Ago, AskFirst, Badge, Button, ErrorNotice, Loaded, Table, Text } from "../../ui/index.js";
import { shortHash } from "../authoring/parts.js";
import type { SavedSource } from "./editing.js";

function RollBack({ hash, from }: { readonly hash: string; readonly from: string }): VNode {
  const rollBack = () => api("POST /v1/policies/{id}/rollback", { id: hash, body: { from } });
  return (
    <AskFirst label="Roll back" title={`Roll back to ${shortHash(hash)}?`} act={rollBack}>
      <p>This server decides by it at once, until the next save or reload. The manifest's file stays as it is.</p>
    </AskFirst>
  );
}

/** `restore` makes an earlier text the edit. */
export function Versions({ source, restore }: { source: SavedSource; restore: (text: string) => void }): VNode {
  const [kept, opening] = [useApi("GET /v1/policies"), useAction()];
  const mayRollBack = useMe().can("rollBack") && source.decides;
  useStream("policy", kept.reload);
  const open = async (id: string): Promise<void> => {
    const [root] = (await api("GET /v1/policies/{id}", { id })).sources;
    if (!root) throw new Error("The text of that policy was not kept.");
    restore(root.text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n"));
  };
  const actions = (hash: string, from: string): VNode => (
    <>
      <Button onClick={() => opening.run(() => open(hash))}>Restore as an edit</Button>{" "}
      {mayRollBack && <RollBack hash={hash} from={from} />}
    </>
  );
  return (
    <div class="pane stack">
      <ErrorNotice error={opening.error} />
      <Loaded query={kept}>
        {({ live, policies }) => (
          <Table
            label="Policies that have run"
            rows={policies}
            rowKey={({ hash }) => hash}
            columns={[
              { title: "Policy", cell: ({ hash }) => <code title={hash}>{shortHash(hash)}</code> },
              { title: "Manifest", cell: ({ name }) => <Text line>{name}</Text> },
              { title: "Last put in force", cell: ({ lastRun }) => <Ago time={lastRun} /> },
              { title: "First run", wide: true, cell: ({ firstRun }) => <Ago time={firstRun} /> },
              {
                title: "State",
                numeric: true,
                cell: ({ hash }) => (hash === live ? <Badge tone="good">In force</Badge> : actions(hash, live)),
              },
            ]}
          />
        )}
      </Loaded>
      <p class="muted">Each policy that has run here is kept with its text, so that you can go back to it.</p>
    </div>
  );
}
