import { Ban, OctagonX, Pin } from "lucide-preact";
import type { VNode } from "preact";
import { api, type Schemas } from "../../api/client.js";
import { type Query, useMe } from "../../api/hooks.js";
import { AskFirst, type AskFirstProps, Select } from "../../ui/index.js";

type Controls = Schemas["Controls"];

const LENGTHS = { "Until it is lifted": "", "15 minutes": "900", "1 hour": "3600", "1 day": "86400" };

/** In the session of this id, or else in all. */
function Block({ id, names, reload }: { id?: string; names: readonly string[]; reload: () => void }): VNode {
  const endpoint = id ? "POST /v1/sessions/{id}/block" : "POST /v1/block";
  const act: AskFirstProps["act"] = ({ action = "", seconds }) =>
    api(endpoint, { id, body: { action, seconds: Number(seconds) || null } }).then(reload);
  return (
    <AskFirst label="Block" icon={Ban} title={`Block an action in ${id ? "this" : "every"} session`} act={act}>
      <Select label="Action or tag" name="action" options={names} />
      <Select label="For" name="seconds" options={LENGTHS} />
    </AskFirst>
  );
}

export function AllControls({ controls: { data, reload } }: { readonly controls: Query<Controls> }): VNode | null {
  if (!useMe().can("stopAll") || !data) return null;
  const stop = (): Promise<void> => api("POST /v1/stop").then(reload);
  return (
    <>
      <Block names={data.actions} reload={reload} />
      {!data.allStopped && (
        <AskFirst label="Stop all" icon={OctagonX} kind="danger" title="Stop all agents?" act={stop}>
          <p class="muted">Every call on this store is denied, in new sessions too, until you resume.</p>
        </AskFirst>
      )}
    </>
  );
}

export interface SessionControlsProps {
  readonly status: Schemas["Session"];
  readonly controls: Controls;
  readonly reload: () => void;
}

export function SessionControls({ status: { id, state }, controls, reload }: SessionControlsProps): VNode | null {
  if (!useMe().can("stopSession")) return null;
  const pin: AskFirstProps["act"] = ({ profile = "" }) =>
    api("POST /v1/sessions/{id}/pin", { id, body: { profile } }).then(reload);
  const stop = (): Promise<void> => api("POST /v1/sessions/{id}/stop", { id }).then(reload);
  return (
    <>
      {controls.profiles.length > 0 && (
        <AskFirst label="Pin" icon={Pin} title="Pin this session to a profile" act={pin}>
          <p class="muted">It can then do only what both its own profile and this one allow.</p>
          <Select label="Profile" name="profile" options={controls.profiles} />
        </AskFirst>
      )}
      <Block id={id} names={controls.actions} reload={reload} />
      {state === "running" && (
        <AskFirst label="Stop" icon={OctagonX} kind="danger" title="Stop this session?" act={stop}>
          <p class="muted">Its calls and those of its sub-agents are denied until you resume it.</p>
        </AskFirst>
      )}
    </>
  );
}
