import { Clock } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Schemas } from "../../api/client.js";
import { Ago, ArgumentLine, Badge, causeOf, duration, Text, useNow } from "../../ui/index.js";

type Approval = Schemas["Approval"];

const TONES = { approved: "good", rejected: "bad", expired: "neutral" } as const;

function TimeLeft({ approval }: { readonly approval: Approval }): VNode {
  // By the server's count, as this machine's clock may be wrong.
  const seen = useRef({ approval, at: Date.now() / 1000 });
  if (seen.current.approval !== approval) seen.current = { approval, at: Date.now() / 1000 };
  const seconds = approval.secondsLeft - (useNow(approval.secondsLeft < 180 ? 1 : 10) - seen.current.at);
  return (
    <Badge tone={seconds < 300 ? "bad" : "neutral"} icon={Clock}>
      {duration(seconds)} left
    </Badge>
  );
}

/** The time left, or else how it ended. */
export function Standing({ approval }: { readonly approval: Approval }): VNode {
  const { status } = approval;
  return status === "pending" ? <TimeLeft approval={approval} /> : <Badge tone={TONES[status]}>{status}</Badge>;
}

interface AskListProps {
  readonly asks: readonly Approval[];
  readonly current?: string;
  readonly addressOf: (ask: Approval) => string;
}

export function AskList({ asks, current, addressOf }: AskListProps): VNode {
  const list = useRef<HTMLUListElement>(null);
  useEffect(() => void list.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" }), [current]);
  return (
    <ul ref={list} class="ask-list">
      {asks.map((ask) => (
        <li key={ask.id}>
          <a href={addressOf(ask)} aria-current={ask.id === current ? "true" : undefined}>
            <strong>
              <Text line>{ask.tool}</Text>
            </strong>
            <Standing approval={ask} />
            <div class="across muted">
              {ask.args ? <ArgumentLine args={ask.args} /> : <Text line>{ask.note ?? ask.message}</Text>}
            </div>
            <small class="muted">
              <Text line>{[causeOf(ask), ...ask.waitingFor.map((role) => `needs ${role}`)].join(" · ")}</Text>
            </small>
            <small class="muted">
              <Ago time={ask.answered ?? ask.opened} />
            </small>
          </a>
        </li>
      ))}
    </ul>
  );
}
