import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Answer, api } from "../../api/client.js";
import { useQuery } from "../../api/hooks.js";
import { Badge, type Column, dollars, Loaded, Table, Text } from "../../ui/index.js";
import { useSettled, useSteady } from "../authoring/hooks.js";
import { Decided, Segments } from "../authoring/parts.js";
import { useStored } from "../authoring/stored.js";
import { type EpisodeFields, EpisodeForm, episodeText, firstEpisode } from "./episode-form.js";
import { Explanation } from "./explanation.js";
import { Lines, objectText, type TabProps, taintOf } from "./situation.js";

type Played = Answer<"POST /v1/draft/simulate">;
type Step = Played["steps"][number];

function Decisions({ played, explain }: { played: Played; explain: (step: number) => void }): VNode {
  const { steps, spent, explanation } = played;
  const ofSome = (has: (step: Step) => unknown, column: Column<Step>): Column<Step>[] =>
    steps.some(has) ? [column] : [];
  const columns: Column<Step>[] = [
    {
      title: "Call",
      cell: ({ step, tool }) => (
        <button type="button" class="row-link" aria-pressed={step === explanation.step} onClick={() => explain(step)}>
          <span class="muted">{step}</span> <Text mono>{tool}</Text>
        </button>
      ),
    },
    { title: "Verdict", wide: true, cell: ({ decision }) => <Decided outcome={decision} /> },
    ...ofSome(({ decision }) => decision.profile, { title: "Profile", cell: ({ decision }) => decision.profile }),
    {
      title: "Taint after",
      cell: ({ taint }) =>
        taint.length > 0 ? (
          <Badge tone="warn">
            <Text>{taint.join(", ")}</Text>
          </Badge>
        ) : (
          <span class="muted">clean</span>
        ),
    },
    { title: "Cost", numeric: true, cell: ({ decision: { cost } }) => (cost === undefined ? "–" : dollars(cost)) },
  ];
  const total = steps.some(({ decision }) => decision.cost) ? `${dollars(spent)} in all` : "No call has a price";
  return (
    <Table
      title="Decisions"
      actions={<span class="muted">{total}</span>}
      label="Decisions"
      rows={steps}
      columns={columns}
    />
  );
}

interface Input {
  readonly fields: EpisodeFields;
  /** The episode as JSON, which is then played in place of the form. */
  readonly json?: string;
}

/** Plays the episode whenever it has been changed. */
export function Trial({ text, outline }: TabProps): VNode {
  const [stored, store] = useStored<Input>("episode");
  const [step, setStep] = useState<number>();
  const { fields = firstEpisode(outline), json } = stored ?? {};
  const set = (input: Input): void => {
    setStep(undefined);
    store(input);
  };
  const typed = useSettled(JSON.stringify([fields, json]), 250);
  const trial = useSteady(
    useQuery(JSON.stringify([typed, text, step]), async (signal) => {
      const episode = json === undefined ? episodeText(fields) : objectText("Episode", json);
      const taint = json === undefined ? taintOf(fields) : [];
      return api("POST /v1/draft/simulate", { body: { text, episode, step, taint }, signal });
    }),
  );
  const asJson = (): string => json ?? (trial.error ? "" : episodeText(fields));

  return (
    <div class="pane trial">
      <div class="stack">
        <div>
          <Segments
            label="Input"
            choices={[
              { label: "Form", chosen: json === undefined, choose: () => set({ fields }) },
              { label: "JSON", chosen: json !== undefined, choose: () => set({ fields, json: asJson() }) },
            ]}
          />
        </div>
        {json === undefined ? (
          <EpisodeForm outline={outline} fields={fields} onChange={(one) => set({ fields: { ...fields, ...one } })} />
        ) : (
          <Lines
            label="Episode"
            hint='{"prompt": "…", "steps": []}'
            value={json}
            onInput={(json) => set({ fields, json })}
          />
        )}
      </div>
      <div class="stack" aria-busy={trial.isStale}>
        <Loaded query={trial}>
          {(played) => (
            <>
              <Decisions played={played} explain={setStep} />
              <Explanation explained={played.explanation} />
            </>
          )}
        </Loaded>
      </div>
    </div>
  );
}
