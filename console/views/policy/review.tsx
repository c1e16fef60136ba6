import { structuredPatch } from "diff";
import type { VNode } from "preact";
import type { Answer } from "../../api/client.js";
import { type Query, useApi } from "../../api/hooks.js";
import { Card, count, ErrorNotice, Notice, plural, sessionAddress, Table, Text, Value } from "../../ui/index.js";
import { Change, Figure, Working } from "../authoring/parts.js";

type Diff = Answer<"POST /v1/draft/diff">;
type Flips = Answer<"POST /v1/draft/flips">;

const MOST_FLIPS = 100;

function Differences({ title, found }: { readonly title: string; readonly found: Diff["widened"] }): VNode | null {
  if (found.length === 0) return null;
  return (
    <Card title={title} flush>
      <ul class="entries">
        {found.map(({ tool, why, before, after, request, episode, structural }) => (
          <li key={`${tool} ${why}`}>
            <div class="row">
              <strong>
                <Text mono>{tool}</Text>
              </strong>
              <span class="row end">{!structural && <Change before={before} after={after} />}</span>
            </div>
            {why !== `${before.verdict} becomes ${after.verdict}` && <Text>{why}</Text>}
            {structural ? (
              <p class="muted">No episode was found in which this changes a decision.</p>
            ) : (
              <pre>
                <span class="muted">For example </span>
                <Text>{JSON.stringify(episode ?? request)}</Text>
              </pre>
            )}
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Proof({ diff: { data, error, reload } }: { readonly diff: Query<Diff> }): VNode {
  if (error) return <ErrorNotice error={error} retry={reload} />;
  if (!data) return <Working>Proving what the edit opens…</Working>;
  const { same, logsSame, widened, narrowed, undecided } = data;
  return (
    <>
      {widened.length === 0 && !undecided.some(({ direction }) => direction === "widened") && (
        <Notice tone="good">
          Proven: {same ? "every call gets the same verdict as before." : "the edit opens nothing."}
        </Notice>
      )}
      {!logsSame && <Notice tone="warn">The edit changes what is logged or recorded.</Notice>}
      {undecided.map(({ tool, direction, why }) => (
        <Notice key={`${tool} ${why}`} tone="warn">
          Undecided: <Text>{`${tool} may be ${direction}: ${why}`}</Text>
        </Notice>
      ))}
      <Differences title="What the edit widens" found={widened} />
      <Differences title="What the edit narrows" found={narrowed} />
    </>
  );
}

function Flipped({ flips: { data, error, reload } }: { readonly flips: Query<Flips> }): VNode {
  if (error) return <ErrorNotice error={error} retry={reload} />;
  if (!data) return <Working>Replaying the recorded sessions…</Working>;
  const { flips, flipped, calls, concealed, unlike } = data;
  const notes = [
    calls === 0 ? "No call is recorded, so there is nothing to replay." : flipped === 0 && "None would.",
    flipped > MOST_FLIPS && `These are the first ${MOST_FLIPS}.`,
    concealed > 0 && `Not judged, as their arguments are concealed: ${count(concealed)}.`,
    unlike > 0 && `The policy in force decides ${count(unlike)} otherwise than was recorded.`,
  ].filter(Boolean);
  return (
    <Table
      title="Recorded calls that would flip"
      label="Flipped calls"
      rows={flips.slice(0, MOST_FLIPS)}
      columns={[
        {
          title: "Call",
          cell: ({ session, tool }) => (
            <a class="row-link" href={sessionAddress(String(session))}>
              <Text mono line>
                {tool}
              </Text>
            </a>
          ),
        },
        { title: "Arguments", wide: true, cell: ({ args }) => <Value line value={args ?? {}} /> },
        { title: "Verdict", cell: ({ before, after }) => <Change before={before} after={after} /> },
      ]}
    >
      {notes.length > 0 && <p class="aside">{notes.join(" ")}</p>}
    </Table>
  );
}

const LINE_TONES: Readonly<Record<string, string>> = { "+": "good", "-": "bad" };

function Patch({ before, after }: { readonly before: string; readonly after: string }): VNode {
  const { hunks } = structuredPatch("", "", before, after, "", "", { context: 2 });
  return (
    <Card title="Changed lines" flush>
      {hunks.map(({ newStart, lines }) => (
        <div key={newStart} class="hunk">
          <small class="muted">From line {newStart}</small>
          {lines.map((line, index) => (
            <div key={index} class={LINE_TONES[line.charAt(0)]}>
              <Text mono>{`${line.charAt(0)} ${line.slice(1)}`}</Text>
            </div>
          ))}
        </div>
      ))}
    </Card>
  );
}

/** What `text` would change. The proof and the replay are against the policy in force. */
export function Review({ saved, text }: { readonly saved: string; readonly text: string }): VNode {
  const diff = useApi("POST /v1/draft/diff", { body: { text } });
  const flips = useApi("POST /v1/draft/flips", { body: { text } });
  const [widened, open, flipped] = [diff.data?.widened.length, diff.data?.undecided.length, flips.data?.flipped];
  const replayed =
    flips.data && `of ${plural(flips.data.calls, "recorded call")}, ${flips.data.opened} to a milder verdict`;
  return (
    <div class="pane stack">
      <div class="figures">
        <Figure label="Widened" value={widened} tone={widened ? "bad" : undefined} note="looser than before" />
        <Figure label="Narrowed" value={diff.data?.narrowed.length} note="stricter than before" />
        <Figure label="Undecided" value={open} tone={open ? "warn" : undefined} note="not settled by the proof" />
        <Figure label="Would flip" value={flipped} tone={flipped ? "warn" : undefined} note={replayed} />
      </div>
      <Proof diff={diff} />
      <Flipped flips={flips} />
      {saved !== text && <Patch before={saved} after={text} />}
    </div>
  );
}
