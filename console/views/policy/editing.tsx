import { CircleAlert, CircleCheck, TriangleAlert } from "lucide-preact";
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Answer } from "../../api/client.js";
import { type Query, useApi } from "../../api/hooks.js";
import { ErrorNotice, plural, Select, Text, useAddressQuery } from "../../ui/index.js";
import { useSettled, useSteady } from "../authoring/hooks.js";
import { Editor } from "./editor.js";

export type SavedSource = Answer<"GET /v1/source">;
type CheckedText = Answer<"POST /v1/draft/check">;
type Coverage = Answer<"POST /v1/draft/coverage">;
type Go = (line: number) => void;

function Problems({
  check: { data, error, reload },
  go,
}: {
  readonly check: Query<CheckedText>;
  readonly go: Go;
}): VNode {
  return (
    <section aria-label="Problems" aria-live="polite">
      <h2>Problems</h2>
      <ErrorNotice error={error} retry={reload} />
      {data?.diagnostics.length === 0 && (
        <p class="remark good">
          <CircleCheck size={14} />
          None. It compiles.
        </p>
      )}
      {data?.diagnostics.map(({ severity, line, message, hint }) => (
        <button
          key={`${line} ${message}`}
          type="button"
          class={`remark ${severity === "error" ? "bad" : "warn"}`}
          onClick={() => go(line)}
        >
          {severity === "error" ? <CircleAlert size={14} /> : <TriangleAlert size={14} />}
          <span>
            <Text>{message}</Text>
            <small class="muted">
              <Text>{hint}</Text>
            </small>
          </span>
          <small class="muted">{line}</small>
        </button>
      ))}
    </section>
  );
}

function Covered({ coverage: { data, error }, go }: { readonly coverage: Query<Coverage>; readonly go: Go }): VNode {
  const gaps = data?.lines.filter(({ state }) => state === "missed" || state === "partial") ?? [];
  return (
    <section aria-label="Coverage">
      <h2>
        Coverage <span class="muted">{data?.calls ? `${data.percent}%` : ""}</span>
      </h2>
      <ErrorNotice error={error} />
      {data?.calls === 0 && (
        <p class="muted">
          No call is recorded yet. With <code>{"observability: {record: calls}"}</code> in the manifest, the gutter
          shows which lines your agents exercise.
        </p>
      )}
      {data && data.calls > 0 && (
        <>
          <progress class="good" value={data.percent} max={100} aria-label="Share covered" />
          <p class="muted">
            By {plural(data.calls, "recorded call")} in {plural(data.sessions, "session")}.
          </p>
          {gaps.map(({ line, name, detail, state }) => (
            <button key={`${line} ${name}`} type="button" class="remark" onClick={() => go(line)}>
              <span class={`coverage-mark ${state}`} />
              <span>
                <Text mono>{name}</Text>
                <small class="muted">{detail}</small>
              </span>
              <small class="muted">{line}</small>
            </button>
          ))}
        </>
      )}
    </section>
  );
}

interface EditingProps {
  readonly source: SavedSource;
  readonly text: string;
  readonly onChange: (text: string) => void;
  /** Stale while it is of an earlier text. */
  readonly check: Query<CheckedText> & { readonly isStale: boolean };
}

export function Editing({ source, text, onChange, check }: EditingProps): VNode {
  const [query, setQuery] = useAddressQuery();
  const sources = useApi("GET /v1/policies/{id}", { id: source.live }).data?.sources ?? [];
  const files = sources.map(({ file }) => file);
  const included = sources.slice(1).find(({ file }) => file === query.file);
  const open = (file: string): void => setQuery({ file, line: undefined });
  const [moves, setMoves] = useState(0);
  const place = useMemo(() => ({ line: Number(query.line) }), [query.line, query.file, moves]);
  const go = (line: number, file?: string): void => {
    setQuery({ file, line: String(line) });
    setMoves(moves + 1);
  };
  const isRested = useSettled(text, 1000) === text && !check.isStale && check.data?.hash !== undefined;
  const coverage = useSteady(useApi("POST /v1/draft/coverage", isRested && { body: { text } }));
  const ofFile = useMemo(
    () =>
      coverage.data && {
        ...coverage.data,
        lines: coverage.data.lines.filter((one) => one.included === included?.file),
      },
    [coverage.data, included?.file],
  );
  const marks = ofFile?.calls ? ofFile.lines : undefined;

  return (
    <div class="editing">
      <div>
        {included ? (
          <Editor key={included.file} text={included.text.replace(/\r\n?/g, "\n")} place={place} coverage={marks} />
        ) : (
          <Editor
            text={text}
            onChange={onChange}
            place={place}
            diagnostics={check.isStale ? undefined : check.data?.diagnostics}
            coverage={coverage.isStale ? undefined : marks}
          />
        )}
        <footer class="row muted">
          {files.length > 1 && (
            <Select aria-label="File" options={files} value={included?.file ?? files[0]} onValue={open} />
          )}
          {included && <small>Included, and read-only here</small>}
          <small class="row end">
            <kbd>Ctrl Space</kbd> suggests <kbd>Esc</kbd> then <kbd>Tab</kbd> leaves the editor
          </small>
        </footer>
      </div>
      <aside>
        <Problems check={check} go={go} />
        <Covered coverage={{ ...coverage, data: ofFile }} go={(line) => go(line, included?.file)} />
      </aside>
    </div>
  );
}
