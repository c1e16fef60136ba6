import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Answer } from "../../api/client.js";
import { useApi, useMe, useStream } from "../../api/hooks.js";
import { Card, Facts, Loaded, Notice, Select, Text, Value } from "../../ui/index.js";
import { Change, Decided } from "../authoring/parts.js";
import { useDraft } from "../authoring/stored.js";

export type ShownProgram = Answer<"GET /v1/programs/{id}">;
type Replay = Answer<"POST /v1/programs/{id}/replay">["replays"][number];

function Steps({ replay: { steps, differs, error } }: { readonly replay: Replay }): VNode {
  return (
    <ol class="entries" aria-label="Replay">
      {steps.map(({ step, tool, args, decisions: [live, edited] }) => (
        <li key={step}>
          <div class="row">
            <span class="muted">{step}</span>
            <strong>
              <Text mono>{tool}</Text>
            </strong>
            <span class="row end">
              {live && edited && step === differs?.step ? (
                <Change before={live} after={edited} />
              ) : live ? (
                <Decided outcome={live} />
              ) : (
                <span class="muted">reached only under your edit</span>
              )}
            </span>
          </div>
          <span class="muted">
            <Text mono>{JSON.stringify(args)}</Text>
          </span>
        </li>
      ))}
      {error && (
        <li>
          <Notice tone="warn">
            The program did not come to its end: <Text>{error}</Text>
          </Notice>
        </li>
      )}
    </ol>
  );
}

/** The recorded runs behind a program, each replayed under the policy in force and, if there is one, the edit. */
export function Runs({ program: { name, examples } }: { readonly program: ShownProgram }): VNode {
  const [[draft], me, [index, choose]] = [useDraft(), useMe(), useState(0)];
  const edit = useApi("POST /v1/draft/check", draft && me.can("checkDraft") ? { body: { text: draft.text } } : false);
  // An edit with errors must not hide the runs.
  const text = edit.data?.hash && draft?.text;
  const replayed = useApi("POST /v1/programs/{id}/replay", { id: name, body: { text } });
  useStream("policy", replayed.reload);
  const example = examples[index];
  const differing = replayed.data?.replays.flatMap(({ differs }, at) => (differs ? at + 1 : [])) ?? [];
  const runs = Object.fromEntries(examples.map((_, at) => [`Run ${at + 1} of ${examples.length}`, String(at)]));
  const picker = examples.length > 1 && (
    <Select aria-label="Run" options={runs} value={index} onValue={(at) => choose(Number(at))} />
  );
  return (
    <Card title="Runs behind it, replayed" actions={picker} flush>
      <div class="stack tight run-head">
        {example ? (
          <Facts
            facts={{
              "The user said": String(example.episode.prompt || "Nothing that was recorded"),
              Input: <Value value={JSON.stringify(example.input)} />,
            }}
          />
        ) : (
          <p class="muted">
            It came from no recorded run, so it is replayed with no input, and its tools give nothing.
          </p>
        )}
        {text && replayed.data && (
          <Notice tone={differing.length > 0 ? "warn" : "good"}>
            Your edit of the policy changes {differing.length > 0 ? `run ${differing.join(", ")}` : "no verdict here"}.
          </Notice>
        )}
      </div>
      <Loaded query={replayed}>{({ replays }) => replays[index] && <Steps replay={replays[index]} />}</Loaded>
    </Card>
  );
}
