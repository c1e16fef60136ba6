import { Grid3x3 } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Answer } from "../../api/client.js";
import { useApi } from "../../api/hooks.js";
import {
  Button,
  Card,
  Dialog,
  Empty,
  Field,
  Input,
  Loaded,
  optionsOf,
  Select,
  Text,
  toneOf,
  useAddressQuery,
} from "../../ui/index.js";
import { useSteady } from "../authoring/hooks.js";
import { Decided } from "../authoring/parts.js";
import type { TabProps } from "./situation.js";

type Grid = Answer<"POST /v1/draft/matrix">;
type Cell = Grid["rows"][number]["cells"][number]["clean"];
type Opened = { readonly title: string; readonly cell: Cell };

const STATES = ["clean", "tainted"] as const;
const MOST_ROWS = 200;

function Details({ opened: { title, cell }, onClose }: { opened: Opened; onClose: () => void }): VNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <div class="stack tight">
        {cell.exceptions.length > 0 && <p class="muted">By its arguments or the session's past, a call may get:</p>}
        {cell.exceptions.map((outcome) => (
          <Decided key={JSON.stringify(outcome)} outcome={outcome} />
        ))}
        <p class="muted">{cell.exceptions.length > 0 ? "Otherwise it gets:" : "Every well-formed call gets:"}</p>
        <Decided outcome={cell} />
        <div class="row end">
          <Button onClick={onClose}>Close</Button>
        </div>
      </div>
    </Dialog>
  );
}

function Cells({ grid: { callers, rows }, search }: { readonly grid: Grid; readonly search: string }): VNode {
  const [opened, open] = useState<Opened>();
  const found = rows.filter(({ action }) => action.toLowerCase().includes(search.toLowerCase()));
  const names = callers.map(({ actor, trust }) => (actor ? `actor ${actor}` : trust));
  if (found.length === 0) return <Empty icon={Grid3x3} title="There is no such action" />;
  const cellOf = (title: string, cell: Cell): VNode => (
    <td key={title}>
      <button type="button" class={`badge ${toneOf(cell.verdict)}`} onClick={() => open({ title, cell })}>
        {cell.verdict}
        {cell.conditional && <span> if…</span>}
      </button>
    </td>
  );
  return (
    <Card flush>
      <div class="table matrix">
        <table aria-label="Actions by caller and taint">
          <thead>
            <tr>
              <th scope="col" rowSpan={2}>
                Action
              </th>
              {names.map((name) => (
                <th key={name} scope="colgroup" colSpan={2}>
                  <Text line>{name}</Text>
                </th>
              ))}
            </tr>
            <tr>
              {names.flatMap((name) =>
                STATES.map((state) => (
                  <th key={`${name} ${state}`} scope="col">
                    {state}
                  </th>
                )),
              )}
            </tr>
          </thead>
          <tbody>
            {found.slice(0, MOST_ROWS).map(({ action, cells }) => (
              <tr key={action}>
                <th scope="row">
                  <Text mono line>
                    {action}
                  </Text>
                </th>
                {cells.flatMap((pair, index) =>
                  STATES.map((state) => cellOf(`${action}, for ${names[index]}, ${state}`, pair[state])),
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {found.length > MOST_ROWS && <p class="aside">These are the first {MOST_ROWS}. Filter to see others.</p>}
      {opened && <Details opened={opened} onClose={() => open(undefined)} />}
    </Card>
  );
}

export function Matrix({ text, outline: { profiles, channels } }: TabProps): VNode {
  const [query, setQuery] = useAddressQuery();
  const [profile, search = ""] = [profiles.find((name) => name === query.profile), query.search];
  const channel = channels.find((name) => name === query.channel) ?? channels[0] ?? "unknown";
  const matrix = useSteady(useApi("POST /v1/draft/matrix", { body: { text, profile, channel } }));
  const choose = (name: string) => (value: string) => setQuery({ [name]: value });
  return (
    <div class="pane stack">
      <div class="row">
        <Field label="Action">
          <Input type="search" placeholder="Filter" value={search} onValue={choose("search")} />
        </Field>
        {profiles.length > 0 && (
          <Select
            label="Profile"
            options={{ "As linking picks": "" }}
            value={profile ?? ""}
            onValue={choose("profile")}
          >
            {optionsOf(profiles)}
          </Select>
        )}
        {channels.length > 0 && (
          <Select label="Tainted by" options={channels} value={channel} onValue={choose("channel")} />
        )}
      </div>
      <Loaded query={matrix}>{(grid) => <Cells grid={grid} search={search} />}</Loaded>
      <p class="muted">
        What a well-formed call gets within the budgets. With “if…”, its arguments or the session's past can change
        that. Open a cell to see why.
      </p>
    </div>
  );
}
