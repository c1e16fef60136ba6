import { Building2, CornerDownRight, Flag, type LucideIcon, ShieldAlert, User, UserCog } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Schemas } from "../../api/client.js";
import { ArgumentLine, Arguments, Badge, dollars, Facts, Text, toneOf, Value, VerdictBadge } from "../../ui/index.js";
import { TaintBadge } from "./marks.js";

type Event = Schemas["Event"];
type Of<Kind> = Extract<Event, { kind: Kind }>;

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

function Clock({ time }: { readonly time: string }): VNode {
  return (
    <time dateTime={time} title={time}>
      {CLOCK.format(new Date(time))}
    </time>
  );
}

function noteWords({ name, action, rule, data = {} }: Of<"note">): string {
  const person = data.person ?? "A person";
  const words: Record<string, string> = {
    approve: `${person} approved ${action}`,
    reject: `${person} rejected ${action}`,
    stop: rule ? `The rule ${rule} stopped the session` : "An operator stopped the session",
    resume: "An operator resumed the session",
    pin: `An operator pinned it to ${data.profile}`,
    unpin: "An operator lifted its pin",
    block: `An operator blocked ${action}`,
    unblock: `An operator unblocked ${action}`,
    profile: `Its profile became ${data.to}`,
    end: "The session ended",
  };
  return Object.hasOwn(words, name) ? (words[name] as string) : `${name} ${JSON.stringify(data)}`;
}

function describe(event: Exclude<Event, Of<"call">>, agent = "A sub-agent"): [LucideIcon, string] {
  switch (event.kind) {
    case "user":
      return [User, event.text];
    case "open":
      return event.parent
        ? [CornerDownRight, `${agent} began${event.task ? `: ${event.task}` : ""}`]
        : [Flag, "The session began"];
    case "context":
      return [Building2, `The host gave context: ${JSON.stringify(event.context)}`];
    case "note":
      return [UserCog, noteWords(event)];
    default:
      return [ShieldAlert, "Untrusted content reached the agent"];
  }
}

function CallDetails({ call, result }: { readonly call: Of<"call">; readonly result?: Of<"result"> }): VNode {
  const { args, origins, root, concealed, reason, rule, message, approval, shadow, cost } = call;
  const facts = {
    Why: call.verdict !== "allow" && message,
    Rule: call.verdict !== "allow" && <Text mono>{rule ?? reason}</Text>,
    Ask: approval && <a href={`/inbox/${encodeURIComponent(approval)}`}>Open in the inbox</a>,
    Profile: call.profile,
    Program: call.program,
    Shadow: shadow && <VerdictBadge verdict={shadow.verdict} />,
    Cost: call.verdict === "allow" && Number(cost) > 0 && dollars(cost as string),
    [result?.error ? "Error" : "Output"]: result?.output !== undefined && <Value value={result.output} />,
  };
  return (
    <div class="stack tight call-details">
      {concealed ? (
        <p class="muted">The policy keeps this call's arguments out of history.</p>
      ) : (
        <Arguments args={args} origins={origins} session={root} />
      )}
      <Facts facts={facts} />
    </div>
  );
}

interface EventRowProps {
  readonly event: Event;
  readonly result?: Of<"result">;
  /** The name of the sub-agent whose event it is. */
  readonly agent?: string;
  readonly isMarked: boolean;
}

export function EventRow({ event, result, agent, isMarked }: EventRowProps): VNode {
  const [isOpen = isMarked, setOpen] = useState<boolean>();
  const depth = event.session === event.root ? 0 : Math.min(1 + (event.above?.length ?? 0), 5);
  const row = { class: `event ${event.kind}${isMarked ? " marked" : ""}`, style: { "--depth": depth } };
  const taint = <TaintBadge channels={[...(event.tainted ?? []), ...(result?.tainted ?? [])]} />;
  if (event.kind !== "call") {
    const [Icon, words] = describe(event, agent);
    return (
      <li {...row}>
        <div class="event-line">
          <span class="dot">
            <Icon size={13} />
          </span>
          <span class="what">
            <Text>{words}</Text>
          </span>
          {taint}
          <Clock time={event.time} />
        </div>
      </li>
    );
  }
  return (
    <li {...row}>
      <button type="button" class="event-line" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <span class={`dot ${event.verdict === "allow" ? "" : toneOf(event.verdict)}`}>{event.step ?? "–"}</span>
        <strong>
          <Text line>{event.tool}</Text>
        </strong>
        <span class="what">
          <ArgumentLine args={event.args} />
        </span>
        {agent && (
          <Badge>
            <Text line>{agent}</Text>
          </Badge>
        )}
        {taint}
        {result?.error && <Badge tone="bad">failed</Badge>}
        <VerdictBadge verdict={event.verdict} />
        <Clock time={event.time} />
      </button>
      {isOpen && <CallDetails call={event} result={result} />}
    </li>
  );
}
