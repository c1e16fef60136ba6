import "./inbox.css";
import { CheckCheck, History } from "lucide-preact";
import type { VNode } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { useLocation, useRoute } from "preact-iso";
import type { Schemas } from "../../api/client.js";
import { useAfter } from "../../api/hooks.js";
import { WaitingContext } from "../../api/waiting.js";
import { Badge, Button, Empty, Loaded, Notice, Page, Tabs, Text, withQuery } from "../../ui/index.js";
import { AskDetail } from "./detail.js";
import { useKeys } from "./keys.js";
import { AskList } from "./list.js";
import { PastFilters, usePast } from "./past.js";

type Approval = Schemas["Approval"];

/** As in inbox.css: with room for both panes, one ask is always open. */
const hasTwoPanes = (): boolean => matchMedia("(width >= 1000px)").matches;

export function Inbox(): VNode {
  const { id } = useRoute().params;
  const { query, route } = useLocation();
  const isPast = Boolean(query.status);
  const [waiting, past] = [useContext(WaitingContext), usePast(isPast)];
  const shown = isPast ? past.query : waiting;
  const [answered, setAnswered] = useState<Approval>();
  // The list may be a moment behind the answer.
  const asks = (shown.data ?? []).filter((ask) => isPast || ask.id !== answered?.id);
  const addressOf = (ask?: Approval): string => withQuery(ask ? `/inbox/${ask.id}` : "/inbox", query);

  const [first] = asks;
  useEffect(() => {
    if (!id && first && hasTwoPanes()) route(addressOf(first), true);
  }, [id, first?.id]);
  useAfter(answered, 5000, () => setAnswered(undefined));
  const index = asks.findIndex((ask) => ask.id === id);
  const move = (by: number): void => asks[index + by] && route(addressOf(asks[index + by]), true);
  useKeys({ j: () => move(1), k: () => move(-1) });

  const goOn = (approval: Approval): void => {
    if (approval.status === "pending" || isPast) return;
    setAnswered(approval);
    const others = asks.filter((ask) => ask.id !== approval.id);
    route(addressOf(hasTwoPanes() ? (others[index] ?? others[0]) : undefined), true);
  };
  const waitingCount = waiting.data?.length ?? 0;
  const waitingLabel = <>Waiting {waitingCount > 0 && <Badge>{waitingCount}</Badge>}</>;
  const tabs = [
    { href: "/inbox", label: waitingLabel, current: !isPast },
    { href: "/inbox?status=answered", label: "Past", current: isPast },
  ];
  const empty = isPast ? (
    <Empty icon={History} title="No past asks match">
      Once an ask is answered or has expired, it is kept here with who answered and their note.
    </Empty>
  ) : (
    <Empty icon={CheckCheck} title="Nothing is waiting">
      When the policy asks a person about a call, it appears here at once, with where each argument came from. What a
      coding agent asks you in its own prompt is answered there, and shown in its session.
    </Empty>
  );

  return (
    <Page title="Inbox" description="Calls that need a person" fill>
      <div class={`inbox ${id ? "opened" : ""}`}>
        <div class="asks">
          <Tabs label="Asks" tabs={tabs} />
          {isPast && <PastFilters />}
          <Loaded query={shown}>
            {() => (asks.length > 0 ? <AskList asks={asks} current={id} addressOf={addressOf} /> : empty)}
          </Loaded>
          {isPast && past.more && <Button onClick={past.more}>Show more</Button>}
          {asks.length > 0 && !isPast && (
            <p class="keys">
              <kbd>J</kbd> <kbd>K</kbd> move <kbd>A</kbd> approve <kbd>R</kbd> reject
            </p>
          )}
        </div>
        {id && <AskDetail key={id} id={id} back={addressOf()} onAnswer={goOn} />}
      </div>
      {answered && (
        <div class="toast">
          <Notice tone={answered.status === "approved" ? "good" : "neutral"}>
            You {answered.status} <Text mono>{answered.tool}</Text>.
          </Notice>
        </div>
      )}
    </Page>
  );
}
