import type { VNode } from "preact";
import { useApi, useMe } from "../../api/hooks.js";
import { Ago, Badge, Card, Facts, Loaded, Notice, Page, Text, type Tone } from "../../ui/index.js";
import { actsOn } from "./act.js";
import { Code } from "./code.js";
import { Runs, type ShownProgram } from "./runs.js";

const TONES: Readonly<Record<string, Tone>> = {
  accepted: "good",
  proposed: "accent",
  reviewed: "accent",
  rejected: "neutral",
  revoked: "neutral",
};

export function Status({ status }: { readonly status: string }): VNode {
  return <Badge tone={TONES[status] ?? "warn"}>{status}</Badge>;
}

function Reviews({ program: { reviews, acceptance, closed, digest, reviewers } }: { program: ShownProgram }): VNode {
  const acts = [
    ...reviews.map((one) => ({ ...one, did: one.digest === digest ? "agreed" : "agreed to an earlier text" })),
    ...(acceptance ? [{ ...acceptance, did: "accepted and signed it" }] : []),
    ...(closed ? [{ ...closed, did: `${closed.as} it` }] : []),
  ];
  const needed =
    reviewers.length > 1 ? `a different person for each of: ${reviewers.join(", ")}` : (reviewers[0] ?? "any approver");
  return (
    <Card title="Reviews" flush>
      <ul class="entries">
        {acts.map(({ by, at, note, did }) => (
          <li key={by + did}>
            <div class="row">
              <span>
                <strong>
                  <Text>{by}</Text>
                </strong>{" "}
                {did}
              </span>
              <span class="row end muted">
                <Ago time={at} />
              </span>
            </div>
            {note && <Text>{note}</Text>}
          </li>
        ))}
        {!acceptance && !closed && <li class="muted">Before it is accepted, it needs a review by {needed}.</li>}
      </ul>
    </Card>
  );
}

function Details({ program }: { readonly program: ShownProgram }): VNode {
  const { description, code, tools, inputs, digest, obstacle, acceptance, status } = program;
  const named = Object.entries(inputs);
  return (
    <>
      {obstacle && (
        <Notice tone={TONES[status] ? "neutral" : "warn"}>
          <strong>It does not run by name.</strong> {obstacle}{" "}
          {status === "untrusted" && <Text mono>{acceptance?.key}</Text>}
        </Notice>
      )}
      <div class="columns program">
        <div class="stack">
          <Card title="Code" actions={<code class="muted">{digest.slice(0, 12)}</code>} flush>
            <Code code={code} />
            <div class="stack tight about-code">
              <Facts
                facts={{
                  About: description,
                  "May call": <Text mono>{tools.join(", ")}</Text>,
                  Inputs: named.length > 0 && (
                    <Text mono>{named.map(([name, { type }]) => (type ? `${name}: ${type}` : name)).join(", ")}</Text>
                  ),
                  Expires: acceptance?.expires && new Date(acceptance.expires).toLocaleString(),
                }}
              />
              {named.map(
                ([name, { flag }]) =>
                  flag && (
                    <Notice key={name} tone="warn">
                      <Text mono>{name}</Text>: <Text>{flag}</Text>
                    </Notice>
                  ),
              )}
            </div>
          </Card>
          <Reviews program={program} />
        </div>
        <Runs key={digest} program={program} />
      </div>
    </>
  );
}

export function ProgramPage({ name, editable }: { readonly name: string; readonly editable: boolean }): VNode {
  const query = useApi("GET /v1/programs/{id}", { id: name });
  const [program, mayAct] = [query.data, useMe().can("reviewProgram") && editable];
  const actions = mayAct && program && actsOn(program, query.reload);
  const title = (
    <>
      <a class="crumb" href="/programs">
        Programs
      </a>{" "}
      <span class="muted">/</span> <Text>{name}</Text>
    </>
  );
  return (
    <Page title={title} description={program && <Status status={program.status} />} actions={actions} fill>
      <div class="pane stack">
        <Loaded query={query}>{(data) => <Details program={data} />}</Loaded>
      </div>
    </Page>
  );
}
