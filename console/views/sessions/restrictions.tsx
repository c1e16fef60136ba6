import { Play } from "lucide-preact";
import type { VNode } from "preact";
import { api, type Schemas } from "../../api/client.js";
import { type Query, useAction, useMe } from "../../api/hooks.js";
import { Button, Notice } from "../../ui/index.js";
import type { SessionControlsProps } from "./controls.js";

type Controls = Schemas["Controls"];

/** Something that an operator has put in force, and the button that undoes it. */
function Restriction(props: { words: string; undo: string; act: () => Promise<unknown> }): VNode {
  const { run, busy, error } = useAction();
  const { words, undo, act } = props;
  const button = useMe().can("resumeAll") && (
    <Button icon={undo === "Resume" ? Play : undefined} busy={busy} onClick={() => run(act)}>
      {undo}
    </Button>
  );
  return (
    <Notice tone={error ? "bad" : "warn"} actions={button}>
      {error ? `${words} ${error.message}` : words}
    </Notice>
  );
}

function blocksOf(blocks: Controls["blocked"], scope: string, lift: (action: string) => Promise<unknown>): VNode[] {
  return blocks.map(({ action, until }) => {
    const words = `${action} is blocked ${scope}${until ? ` until ${new Date(until * 1000).toLocaleString()}` : ""}.`;
    return <Restriction key={action} words={words} undo="Unblock" act={() => lift(action)} />;
  });
}

export function AllRestrictions({ controls: { data, reload } }: { readonly controls: Query<Controls> }): VNode {
  const unblock = (action: string) => api("POST /v1/unblock", { body: { action } }).then(reload);
  return (
    <>
      {data?.allStopped && (
        <Restriction words="All agents are stopped." undo="Resume" act={() => api("POST /v1/resume").then(reload)} />
      )}
      {data && blocksOf(data.blocked, "in every session", unblock)}
    </>
  );
}

/** Those that hold for all are left to `AllRestrictions`. */
export function SessionRestrictions({ status, controls, reload }: SessionControlsProps): VNode {
  const { id, state, pinned = [], blocked = [] } = status;
  const own = blocked.filter((one) => !controls.blocked.some(({ action }) => action === one.action));
  const unblock = (action: string) => api("POST /v1/sessions/{id}/unblock", { id, body: { action } }).then(reload);
  const resume = () => api("POST /v1/sessions/{id}/resume", { id }).then(reload);
  const unpin = () => api("POST /v1/sessions/{id}/unpin", { id }).then(reload);
  return (
    <>
      {state === "stopped" && !controls.allStopped && (
        <Restriction words="This session is stopped." undo="Resume" act={resume} />
      )}
      {pinned.length > 0 && (
        <Restriction words={`This session is pinned to ${pinned.join(" and ")}.`} undo="Unpin" act={unpin} />
      )}
      {blocksOf(own, "in this session", unblock)}
    </>
  );
}
