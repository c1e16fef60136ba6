import type { VNode } from "preact";
import type { Schemas } from "../../api/client.js";
import {
  Ago,
  count,
  dollars,
  duration,
  Facts,
  pairsOf,
  Section,
  sessionAddress,
  Text,
  visible,
} from "../../ui/index.js";
import { StateBadge, TaintBadge } from "./marks.js";

type Budget = Schemas["Budgets"]["budgets"][number];

const FORMATS = { calls: count, tokens: count, seconds: duration, dollars };

function Meter({ budget: { rule, unit, used, limit } }: { readonly budget: Budget }): VNode {
  const share = limit > 0 ? used / limit : 1;
  return (
    <label class={`meter ${share >= 1 ? "bad" : share >= 0.8 ? "warn" : ""}`}>
      <Text line>{rule}</Text>
      <span class="muted">
        {FORMATS[unit](used)} of {FORMATS[unit](limit)}
      </span>
      <progress value={Math.min(share, 1)} />
    </label>
  );
}

interface SessionSummaryProps {
  readonly id: string;
  readonly summary?: Schemas["Summary"];
  readonly status?: Schemas["Session"];
  readonly budgets?: readonly Budget[];
  /** The names of sub-agents, by their ids. */
  readonly agents: ReadonlyMap<string, string>;
  readonly nodes?: Schemas["Graph"]["nodes"];
}

export function SessionSummary({ id, summary, status, budgets = [], agents, nodes = [] }: SessionSummaryProps): VNode {
  const { taint = [], spent = 0, labels = {}, began } = { ...summary, ...status };
  const subAgents = [...agents].filter(([agent]) => agent !== id);
  const facts = {
    State: <StateBadge state={status?.state ?? "ended"} />,
    Profile: status?.profile,
    User: summary?.user,
    Actor: summary?.actor,
    Trust: summary?.trust,
    Calls: summary ? `${count(summary.calls)} (${count(summary.stopped)} stopped)` : status && count(status.steps),
    Spent: Number(spent) > 0 && dollars(spent),
    "Data held": status?.data.join(", "),
    Labels: pairsOf(labels).join("\n"),
    Began: began && <Ago time={began} />,
    Manifest: summary?.manifest,
    Parent: status?.parent && <a href={sessionAddress(status.parent)}>{visible(status.parent)}</a>,
    Id: <Text mono>{id}</Text>,
  };
  return (
    <>
      <Section title="Details">
        <Facts facts={facts} />
      </Section>
      <Section title="Taint">
        {taint.length === 0 && <p class="muted">It has read nothing untrusted.</p>}
        {taint.map((channel) => {
          const node = nodes.find(({ tainted }) => tainted?.includes(channel));
          return (
            <div key={channel} class="row">
              <TaintBadge channels={[channel]} />
              {node && (
                <a href={sessionAddress(id, { at: node.id })}>
                  <Text>{node.step ? `${node.label}, step ${node.step}` : "outside any call"}</Text>
                </a>
              )}
            </div>
          );
        })}
      </Section>
      {budgets.length > 0 && (
        <Section title="Budgets">
          {budgets.map((budget) => (
            <Meter key={budget.rule} budget={budget} />
          ))}
        </Section>
      )}
      {subAgents.length > 0 && (
        <Section title="Sub-agents">
          {subAgents.map(([agent, name]) => (
            <a key={agent} href={sessionAddress(agent)}>
              <Text line>{name}</Text>
            </a>
          ))}
        </Section>
      )}
    </>
  );
}
