import { Ban, OctagonX, Pin } from "lucide-preact";
import type { VNode } from "preact";
import { api, type Schemas } from "../../api/client.js";
import { type Query, useMe } from "../../api/hooks.js";
import { AskFirst, type AskFirstProps, Choice } from "./ask-first.js";

type Controls = Schemas["Controls"];

const LENGTHS = { "Until it is lifted": "", "15 minutes": "900", "1 hour": "3600", "1 day": "86400" };

const asOptions = (names: readonly string[]): Record<string, string> => Object.fromEntries(names.map((n) => [n, n]));

function Block(props: {
  title: string;
  names: readonly string[];
  block: (body: Schemas["Block"]) => Promise<unknown>;
}): VNode {
  const act: AskFirstProps["act"] = ({ action = "", seconds }) =>
    props.block({ action, seconds: seconds ? Number(seconds) : undefined });
  return (
    <AskFirst label="Block" icon={Ban} title={props.title} act={act}>
      <Choice label="Action or tag" name="action" options={asOptions(props.names)} />
      <Choice label="For" name="seconds" options={LENGTHS} />
    </AskFirst>
  );
}

export function AllControls({ controls: { data, reload } }: { readonly controls: Query<Controls> }): VNode | null {
  if (!useMe().can("stopAll") || !data) return null;
  return (
    <>
      <Block
        title="Block an action in every session"
        names={data.actions}
        block={(body) => api("POST /v1/block", { body }).then(reload)}
      />
      {!data.allStopped && (
        <AskFirst
          label="Stop all"
          icon={OctagonX}
          isDanger
          title="Stop all agents?"
          act={() => api("POST /v1/stop").then(reload)}
        >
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
          <Choice label="Profile" name="profile" options={asOptions(controls.profiles)} />
        </AskFirst>
      )}
      <Block
        title="Block an action in this session"
        names={controls.actions}
        block={(body) => api("POST /v1/sessions/{id}/block", { id, body }).then(reload)}
      />
      {state === "running" && (
        <AskFirst label="Stop" icon={OctagonX} isDanger title="Stop this session?" act={stop}>
          <p class="muted">Its calls and those of its sub-agents are denied until you resume it.</p>
        </AskFirst>
      )}
    </>
  );
}
