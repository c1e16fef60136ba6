import { applyPatch, createPatch } from "diff";
import type { VNode } from "preact";
import { api } from "../../api/client.js";
import { Button, count, Notice } from "../../ui/index.js";
import { shortHash } from "../authoring/parts.js";
import type { UnsavedEdit } from "../authoring/stored.js";
import type { SavedSource } from "./editing.js";

/** Makes a change on the server, and shows its error. */
export type Change = (request: () => Promise<unknown>) => void;

/** The file has changed under an edit. */
export function Conflict(props: { source: SavedSource; draft: UnsavedEdit; onResolve: (text: string) => void }): VNode {
  const { source, draft, onResolve } = props;
  const merged = applyPatch(source.text, createPatch("", draft.base, draft.text, "", "", { context: 1 }));
  const resolve = (
    <Button onClick={() => onResolve(merged || draft.text)}>
      {merged ? "Merge their change" : "Compare with theirs"}
    </Button>
  );
  return (
    <Notice tone="warn" actions={resolve}>
      Someone else has changed the manifest since you began this edit.{" "}
      {merged ? "They changed other lines than you." : "You changed the same lines, so saving would undo theirs."}
    </Notice>
  );
}

export function Shadow({
  source: { shadow, editable },
  change,
}: {
  source: SavedSource;
  change: Change;
}): VNode | null {
  if (!shadow) return null;
  const { hash, text, disagreements } = shadow;
  const differences = disagreements.map(({ calls, verdict, shadow }) => `${count(calls)} from ${verdict} to ${shadow}`);
  const promote = () => api("POST /v1/shadow/promote", { body: { hash } });
  const actions = editable && (
    <>
      <Button onClick={() => change(() => api("DELETE /v1/shadow"))}>Stop the shadow</Button>
      {text && <Button onClick={() => change(promote)}>Promote</Button>}
    </>
  );
  return (
    <Notice tone="accent" actions={actions}>
      <code>{shortHash(hash)}</code> runs in the shadow, and is not enforced.{" "}
      {differences.length > 0 ? `Calls that it would turn: ${differences.join(", ")}.` : "No call has differed."} The
      count begins again at a restart.
    </Notice>
  );
}
