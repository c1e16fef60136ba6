import { ArrowLeft, Check, FileCode } from "lucide-preact";
import type { VNode } from "preact";
import type { Schemas } from "../../api/client.js";
import { useApi, useMe, useStream } from "../../api/hooks.js";
import { useExpiry } from "../../api/waiting.js";
import {
  Ago,
  Arguments,
  Badge,
  causeOf,
  Facts,
  Loaded,
  pairsOf,
  plural,
  Section,
  sessionAddress,
  Text,
  withQuery,
} from "../../ui/index.js";
import { AnswerForm } from "./answer.js";
import { Standing } from "./list.js";

type Approval = Schemas["DetailedApproval"];

/** However long they are, they leave the call in sight, beside the buttons that answer it. */
function Words({ words }: { readonly words: readonly string[] }): VNode {
  if (words.length === 0) return <p class="muted">None of the user's words are recorded for this session.</p>;
  const quotes = words.map((turn, index) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be within the keyboard's reach
    <blockquote key={index} tabIndex={0}>
      <Text>{turn}</Text>
    </blockquote>
  ));
  return (
    <>
      {words.length > 1 && (
        <details>
          <summary class="muted">{plural(words.length - 1, "earlier message")}</summary>
          {quotes.slice(0, -1)}
        </details>
      )}
      {quotes.at(-1)}
    </>
  );
}

function Rule({ approval }: { readonly approval: Approval }): VNode {
  const { file, line, text } = approval.written ?? {};
  const mayOpen = useMe().can("getSource");
  const place = file && <Text mono>{`${file.split(/[/\\]/).at(-1)}:${line}`}</Text>;
  return (
    <div class="ask-rule">
      <div class="row">
        <FileCode size={14} />
        <strong>
          <Text>{causeOf(approval)}</Text>
        </strong>
        <span class="row end">
          {place && mayOpen ? <a href={withQuery("/policy", { file, line: String(line) })}>{place}</a> : place}
        </span>
      </div>
      {text && <Text mono>{text}</Text>}
    </div>
  );
}

function People({ approval: { approvedBy, waitingFor, rejectedBy } }: { readonly approval: Approval }): VNode {
  return (
    <div class="row">
      {approvedBy.map(({ name }) => (
        <Badge key={name} tone="good" icon={Check}>
          <Text>{`${name} approved`}</Text>
        </Badge>
      ))}
      {rejectedBy && (
        <Badge tone="bad">
          <Text>{`${rejectedBy.name} rejected`}</Text>
        </Badge>
      )}
      {waitingFor.map((role) => (
        <Badge key={role} tone="warn">
          <Text>{`needs ${role}`}</Text>
        </Badge>
      ))}
    </div>
  );
}

function Ask({ approval }: { readonly approval: Approval }): VNode {
  const { tool, message, args, origins, words = [], step, taint = [], callers, labels = {}, note, memo } = approval;
  const session = approval.root ?? approval.session;
  const maySee = useMe().can("searchSessions");
  const hasPeople = approval.approvedBy.length + approval.waitingFor.length > 0 || approval.rejectedBy;
  const address = sessionAddress(session, { step: step?.toString() });
  const facts = {
    Approvers: hasPeople && <People approval={approval} />,
    Note: note,
    "A Yes holds for": memo && `the same ${memo.subject}, for the rest of the session`,
    Caller: callers.join(", "),
    "Tainted by": taint.join(", "),
    Context: pairsOf(approval.context ?? {}).join("\n"),
    Labels: pairsOf(labels).join("\n"),
    Session: maySee ? (
      <a href={address}>{step ? `Step ${step} of its timeline` : "Open it"}</a>
    ) : (
      <Text mono>{session}</Text>
    ),
    Asked: <Ago time={approval.opened} />,
    "Let through": approval.used && <Ago time={approval.used} />,
  };
  return (
    <div class="ask-body">
      <header class="stack tight">
        <div class="row">
          <h2>
            <Text>{tool}</Text>
          </h2>
          <Standing approval={approval} />
        </div>
        <p class="muted">
          <Text>{message}</Text>
        </p>
      </header>
      <Section minor title="The user asked">
        <Words words={words} />
      </Section>
      <Section minor title="The agent's call">
        {args || approval.open ? (
          <Arguments args={args} origins={origins} session={maySee ? session : undefined} />
        ) : (
          <p class="muted">Its arguments were not kept.</p>
        )}
      </Section>
      <Section minor title="The rule that asks">
        <Rule approval={approval} />
      </Section>
      <Facts facts={facts} />
    </div>
  );
}

export function AskDetail(props: { id: string; back: string; onAnswer: (approval: Approval) => void }): VNode {
  const query = useApi("GET /v1/approvals/{id}", { id: props.id });
  useStream("approval", ({ id }) => id === props.id && query.reload());
  useExpiry(query, query.data?.status === "pending" ? [query.data] : []);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be within the keyboard's reach
    <article class="ask" aria-label="The ask" tabIndex={0}>
      <a class="button quiet back" href={props.back}>
        <ArrowLeft size={14} /> All asks
      </a>
      <Loaded query={query}>
        {(approval) => (
          <>
            <Ask approval={approval} />
            {approval.status === "pending" && <AnswerForm approval={approval} onAnswer={props.onAnswer} />}
          </>
        )}
      </Loaded>
    </article>
  );
}
