import { Eye, GitCompareArrows, Save, Undo2 } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { useLocation, useRoute } from "preact-iso";
import { api } from "../../api/client.js";
import { useAction, useApi, useMe, useStream } from "../../api/hooks.js";
import { Badge, Button, Empty, ErrorNotice, Loaded, Notice, Page, Tabs, Text, useNow } from "../../ui/index.js";
import { useSettled, useSteady } from "../authoring/hooks.js";
import { shortHash } from "../authoring/parts.js";
import { useDraft } from "../authoring/stored.js";
import { type Change, Conflict, Shadow } from "./banners.js";
import { Editing, type SavedSource } from "./editing.js";
import { Review } from "./review.js";
import { Versions } from "./versions.js";
import "./policy.css";

const TABS = { "": "Editor", review: "Review", versions: "Versions" };

function Workbench({ source, reload }: { readonly source: SavedSource; readonly reload: () => void }): VNode {
  const [{ route }, { tab = "" }, me] = [useLocation(), useRoute().params, useMe()];
  const [draft, setDraft] = useDraft();
  const { busy, error, run } = useAction();
  const text = draft?.text ?? source.text;
  const [isEdited, hasConflict] = [text !== source.text, draft !== undefined && draft.version !== source.version];
  // Once it is saved, by whomever, it is no edit.
  useEffect(() => void (draft && !isEdited && setDraft(undefined)), [draft, isEdited]);

  const settled = useSettled(text, 200);
  const checked = useSteady(useApi("POST /v1/draft/check", { body: { text: settled } }));
  const check = { ...checked, isStale: checked.isStale || settled !== text };
  const hash = check.isStale ? undefined : check.data?.hash;
  const isInvalid = !check.isStale && hash === undefined;
  const isAside = !isEdited && hash !== undefined && hash !== source.live;

  const from = { base: source.text, version: source.version };
  const edit = (text: string): void => setDraft({ ...from, ...draft, text });
  const startFrom = (text: string): void => {
    setDraft({ ...from, text });
    route("/policy/review");
  };
  const restore = (text: string): void => {
    if (!isEdited || confirm("Replace your edit with that text?")) startFrom(text);
  };
  const change: Change = (request) => run(() => request().finally(reload));
  const body = { text, version: draft?.version ?? source.version };
  const save = () => api("PUT /v1/source", { body }).then(() => route("/policy"));

  const isReviewing = tab === "review" && source.editable;
  const canSend = hash !== undefined && !hasConflict;
  const actions = isEdited && (
    <>
      <Button kind="quiet" icon={Undo2} onClick={() => confirm("Discard your edit?") && setDraft(undefined)}>
        Discard
      </Button>
      {isReviewing && source.decides && (
        <Button
          icon={Eye}
          disabled={!canSend}
          busy={busy}
          onClick={() => change(() => api("PUT /v1/shadow", { body }))}
        >
          Run in the shadow
        </Button>
      )}
      {isReviewing && (
        <Button kind="primary" icon={Save} disabled={!canSend} busy={busy} onClick={() => change(save)}>
          Save and enforce
        </Button>
      )}
      {tab !== "review" && (
        <Button kind="primary" icon={GitCompareArrows} disabled={isInvalid} onClick={() => route("/policy/review")}>
          Review the edit
        </Button>
      )}
    </>
  );
  const description = (
    <span class="row">
      <Text mono>{source.file.split(/[\\/]/).at(-1)}</Text>
      {isEdited ? <Badge tone="warn">Edited</Badge> : hash === source.live && <Badge tone="good">In force</Badge>}
    </span>
  );
  const enforce = <Button onClick={() => change(() => api("POST /v1/reload"))}>Put the file in force</Button>;

  function content(): VNode {
    if (tab === "versions") return <Versions source={source} restore={restore} />;
    if (tab !== "review") return <Editing source={source} text={text} onChange={edit} check={check} />;
    if (!isInvalid && (isEdited || isAside)) return <Review key={source.live} saved={source.text} text={text} />;
    return (
      <Empty icon={GitCompareArrows} title={isInvalid ? "The text has errors" : "Nothing is edited"}>
        {isInvalid ? "Mend them" : "Change the manifest"} in <a href="/policy">the editor</a>. Here you then see what
        the edit opens, and which recorded calls it would decide otherwise.
      </Empty>
    );
  }

  return (
    <Page title="Policy" description={description} actions={actions} fill>
      <Tabs
        label="Policy"
        tabs={Object.entries(TABS).map(([name, label]) => ({ href: `/policy/${name}`, label, current: name === tab }))}
      />
      <div class="banners">
        <ErrorNotice error={error} />
        {draft && isEdited && hasConflict && <Conflict source={source} draft={draft} onResolve={startFrom} />}
        {isEdited && !source.editable && (
          <Notice>
            You can review and try this edit, but not save it.{" "}
            {me.role === "operator" ? "Start the server with --edit." : "That takes an operator."}
          </Notice>
        )}
        {isAside && (
          <Notice tone="warn" actions={me.can("reload") && enforce}>
            The policy in force, <code>{shortHash(source.live)}</code>, is not the one in this file.
          </Notice>
        )}
        <Shadow source={source} change={change} />
      </div>
      {content()}
    </Page>
  );
}

export function Policy(): VNode {
  const source = useApi("GET /v1/source");
  useStream("policy", source.reload);
  // No event tells of a change to the file, or of the shadow's count.
  useEffect(source.reload, [Math.floor(useNow(5) / 5)]);
  if (source.data) return <Workbench source={source.data} reload={source.reload} />;
  return (
    <Page title="Policy">
      <Loaded query={source}>{() => null}</Loaded>
    </Page>
  );
}
