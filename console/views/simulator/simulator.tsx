import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useRoute } from "preact-iso";
import { useApi, useStream } from "../../api/hooks.js";
import { Loaded, Page, Tabs, useAddressQuery, withQuery } from "../../ui/index.js";
import { Segments } from "../authoring/parts.js";
import { useDraft } from "../authoring/stored.js";
import { Linking } from "./linking.js";
import { Matrix } from "./matrix.js";
import { Scenarios } from "./scenarios.js";
import { Trial } from "./trial.js";
import "./simulator.css";

const FIRST = { name: "", label: "Calls", Content: Trial };
const TABS = [
  FIRST,
  { name: "scenarios", label: "Scenarios", Content: Scenarios },
  { name: "matrix", label: "Matrix", Content: Matrix },
  { name: "linking", label: "Linking", Content: Linking },
];

export function Simulator(): VNode {
  const [{ on }, setQuery] = useAddressQuery();
  const [[draft], { tab }] = [useDraft(), useRoute().params];
  const current = TABS.find(({ name }) => name === tab) ?? FIRST;
  const text = on === "saved" ? undefined : draft?.text;
  const outline = useApi("POST /v1/draft/outline", { body: { text } });
  const [saves, setSaves] = useState(0);
  useStream("policy", () => {
    outline.reload();
    setSaves(saves + 1);
  });

  const choices = [
    { label: "Saved policy", chosen: text === undefined, choose: () => setQuery({ on: "saved" }) },
    { label: "Your edit", chosen: text !== undefined, choose: () => setQuery({ on: undefined }) },
  ];
  const tabs = TABS.map(({ name, label }) => ({
    href: withQuery(`/simulator/${name}`, { on }),
    label,
    current: name === current.name,
  }));
  return (
    <Page
      title="Simulator"
      description="No tool runs, and nothing is recorded."
      actions={draft && <Segments label="Policy to try" choices={choices} />}
      fill
    >
      <Tabs label="Simulator" tabs={tabs} />
      {outline.data ? (
        <current.Content key={saves} text={text} outline={outline.data} />
      ) : (
        <div class="pane stack">
          <Loaded query={outline}>{() => null}</Loaded>
        </div>
      )}
    </Page>
  );
}
