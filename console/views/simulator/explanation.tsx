import { CircleCheck, CircleMinus, CircleX } from "lucide-preact";
import type { VNode } from "preact";
import type { Answer } from "../../api/client.js";
import { Card, Text, toneOf, Value, VerdictBadge } from "../../ui/index.js";
import { SourceLink } from "../authoring/parts.js";

type Explained = Answer<"POST /v1/draft/simulate">["explanation"];
type Gate = Explained["gates"][number];

const QUESTIONS: Readonly<Record<string, string>> = {
  request: "Is the request well formed?",
  resolution: "Is the tool known?",
  schema: "Do the arguments fit?",
  capability: "May this caller do it?",
  facts: "Has the session answered?",
  profile: "Is it in the profile?",
  containment: "Is it safe after untrusted text?",
  zones: "May the data go there?",
  rules: "Do the rules let it pass?",
  budgets: "Is it within budget?",
  approval: "Can it go without a person?",
};

export function Finding({ finding }: { readonly finding: Gate["findings"][number] }): VNode {
  const { message, source, evidence } = finding;
  const [place, ...lines] = source;
  return (
    <div class="finding stack tight">
      <p>
        <Text>{message}</Text> {place && <SourceLink {...place} />}
      </p>
      {lines.length > 0 && (
        <pre>
          <Text>{lines.map(({ text }) => text).join("\n")}</Text>
        </pre>
      )}
      {evidence.map(({ condition, holds, values }) => (
        <p key={condition} class="muted">
          <Text mono>{condition}</Text> is {String(holds)}
          {values.map(({ name, value }, index) => (
            <span key={name}>
              {index === 0 ? ", as " : " and "}
              <Text mono>{name}</Text> is <Value value={JSON.stringify(value) ?? "absent"} />
            </span>
          ))}
        </p>
      ))}
    </div>
  );
}

function GateRow({ gate: { gate, status, findings } }: { readonly gate: Gate }): VNode {
  const [first] = findings;
  const Icon = first ? CircleX : status === "passed" ? CircleCheck : CircleMinus;
  return (
    <li class={`gate ${first ? toneOf(first.verdict) : status === "passed" ? "good" : "neutral"}`}>
      <Icon size={15} />
      <strong>{gate}</strong>
      <span class="muted">{QUESTIONS[gate]}</span>
      {first ? (
        <VerdictBadge verdict={first.verdict} />
      ) : (
        <span class="muted">{status === "none" ? "nothing set" : status}</span>
      )}
      {findings.map((finding) => (
        <Finding key={finding.rule ?? finding.message} finding={finding} />
      ))}
    </li>
  );
}

export function Explanation({ explained }: { readonly explained: Explained }): VNode {
  const { step, decision, gates, remedies } = explained;
  return (
    <>
      <Card title={`Why call ${step} gets ${decision.verdict}`} flush>
        {gates.length === 0 && (
          <p class="aside">
            <Text>{decision.message}</Text>
          </p>
        )}
        <ol aria-label="Gates">
          {gates.map((gate) => (
            <GateRow key={gate.gate} gate={gate} />
          ))}
        </ol>
      </Card>
      {remedies.length > 0 && (
        <Card title="What would let it through" flush>
          <ul class="entries">
            {remedies.map(({ changes }) => {
              const text = changes.map(({ description }) => description).join(", and ");
              return (
                <li key={text}>
                  <Text>{text.charAt(0).toUpperCase() + text.slice(1)}</Text>
                </li>
              );
            })}
          </ul>
        </Card>
      )}
    </>
  );
}
