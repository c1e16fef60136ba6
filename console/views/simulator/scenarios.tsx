import { CircleCheck, CircleX, ListChecks, Play } from "lucide-preact";
import type { VNode } from "preact";
import type { Answer } from "../../api/client.js";
import { useApi } from "../../api/hooks.js";
import { Badge, Button, Card, Empty, ErrorNotice, Loaded, Text } from "../../ui/index.js";
import { useSettled, useSteady } from "../authoring/hooks.js";
import { useStored } from "../authoring/stored.js";
import { Finding } from "./explanation.js";
import { Lines, type TabProps } from "./situation.js";

type Run = Answer<"POST /v1/draft/scenarios">;

function Cases({ run: { files, errors, cases }, again }: { readonly run: Run; readonly again: () => void }): VNode {
  if (files.length === 0) {
    return (
      <Empty icon={ListChecks} title="No scenarios yet">
        A scenario is a few calls with the verdicts that you expect. Put a <code>NAME.scenarios.yaml</code> beside the
        manifest, paste one here, or save <a href="/sessions">a session</a> as one.
      </Empty>
    );
  }
  const [failed, passed] = [cases.filter((one) => !one.passed), cases.filter((one) => one.passed)];
  const actions = (
    <>
      <Badge tone={passed.length > 0 ? "good" : "neutral"}>{passed.length} passed</Badge>
      <Badge tone={failed.length > 0 ? "bad" : "neutral"}>{failed.length} failed</Badge>
      <Button kind="quiet" icon={Play} onClick={again}>
        Run again
      </Button>
    </>
  );
  return (
    <>
      {errors.map((message) => (
        <ErrorNotice key={message} error={new Error(message)} />
      ))}
      <Card title="Scenarios" actions={actions} flush>
        <ul>
          {[...failed, ...passed].map(({ name, file, line, failure }) => (
            <li key={`${file}:${line}`} class={`gate scenario ${failure ? "bad" : "good"}`}>
              {failure ? <CircleX size={15} /> : <CircleCheck size={15} />}
              <span>
                <span class="for-readers">{failure ? "Failed: " : "Passed: "}</span>
                <Text>{name}</Text>
              </span>
              <span class="muted">
                <Text mono>{`${file}:${failure?.line ?? line}`}</Text>
              </span>
              {failure && (
                <strong class="finding">
                  <Text>{failure.message}</Text>
                </strong>
              )}
              {failure?.finding && <Finding finding={failure.finding} />}
            </li>
          ))}
        </ul>
      </Card>
    </>
  );
}

export function Scenarios({ text, outline }: TabProps): VNode {
  const [pasted = "", paste] = useStored<string>("scenarios");
  const scenarios = useSettled(pasted.trim() ? pasted : undefined, 300);
  const run = useSteady(useApi("POST /v1/draft/scenarios", { body: { text, scenarios } }));
  const hint = `scenarios:\n  - {tool: ${outline.tools[0]?.name ?? "NAME"}, expect: allow}`;
  return (
    <div class="pane stack">
      <Loaded query={run}>{(data) => <Cases run={data} again={run.reload} />}</Loaded>
      <Lines label="Paste scenarios, to run in place of the files" hint={hint} value={pasted} onInput={paste} />
    </div>
  );
}
