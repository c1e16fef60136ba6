import { Ban, OctagonX, Pin, Play } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { api, type Schemas } from "../../api/client.js";
import { type Query, useAction, useMe } from "../../api/hooks.js";
import { Button, Dialog, ErrorNotice, Field, Notice, Text } from "../../ui/index.js";

type Controls = Schemas["Controls"];
type Blocks = Controls["blocked"];

const LENGTHS = { "Until it is lifted": "", "15 minutes": "900", "1 hour": "3600", "1 day": "86400" };

interface AskFirstProps {
  readonly label: string;
  readonly icon: typeof Ban;
  readonly title: string;
  readonly isDanger?: boolean;
  readonly act: (fields: Readonly<Record<string, string>>) => Promise<unknown>;
  readonly children: ComponentChildren;
}

/** A button that opens a form, whose named fields go to `act`. */
function AskFirst({ label, icon, title, isDanger, act, children }: AskFirstProps): VNode {
  const [isOpen, setOpen] = useState(false);
  const { run, busy, error } = useAction();
  const submit = (event: Event): void => {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.currentTarget as HTMLFormElement)) as Record<string, string>;
    void run(() => act(fields).then(() => setOpen(false)));
  };
  return (
    <>
      <Button kind={isDanger ? "danger" : "plain"} icon={icon} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {isOpen && (
        <Dialog title={title} onClose={() => setOpen(false)}>
          <form class="stack" onSubmit={submit}>
            {children}
            <ErrorNotice error={error} />
            <div class="row end">
              <Button onClick={() => setOpen(false)}>Cancel</Button>
              <Button type="submit" kind="primary" busy={busy}>
                {label}
              </Button>
            </div>
          </form>
        </Dialog>
      )}
    </>
  );
}

function Choice({ label, name, options }: { label: string; name: string; options: Record<string, string> }): VNode {
  return (
    <Field label={label}>
      <select name={name}>
        {Object.entries(options).map(([text, value]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </Field>
  );
}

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

/** Something that an operator has put in force, and the button that undoes it. */
function Restriction(props: { words: string; undo: string; act?: () => Promise<unknown> }): VNode {
  const { run, busy, error } = useAction();
  const { words, undo, act } = props;
  const button = act && useMe().can("resumeAll") && (
    <Button icon={undo === "Resume" ? Play : undefined} busy={busy} onClick={() => run(act)}>
      {undo}
    </Button>
  );
  return (
    <Notice tone={error ? "bad" : "warn"} actions={button}>
      <Text>{error ? `${words} ${error.message}` : words}</Text>
    </Notice>
  );
}

function blockWords({ action, until }: Blocks[number], scope: string): string {
  return `${action} is blocked ${scope}${until ? ` until ${new Date(until * 1000).toLocaleString()}` : ""}.`;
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

export function AllRestrictions({ controls: { data, reload } }: { readonly controls: Query<Controls> }): VNode {
  return (
    <>
      {data?.allStopped && (
        <Restriction words="All agents are stopped." undo="Resume" act={() => api("POST /v1/resume").then(reload)} />
      )}
      {data?.blocked.map((block) => (
        <Restriction
          key={block.action}
          words={blockWords(block, "in every session")}
          undo="Unblock"
          act={() => api("POST /v1/unblock", { body: { action: block.action } }).then(reload)}
        />
      ))}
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

/** Those that hold for all are left to `AllRestrictions`. */
export function SessionRestrictions({ status, controls, reload }: SessionControlsProps): VNode {
  const { id, state, pinned = [], blocked = [] } = status;
  const own = blocked.filter((one) => !controls.blocked.some(({ action }) => action === one.action));
  return (
    <>
      {state === "stopped" && !controls.allStopped && (
        <Restriction
          words="This session is stopped."
          undo="Resume"
          act={() => api("POST /v1/sessions/{id}/resume", { id }).then(reload)}
        />
      )}
      {pinned.length > 0 && (
        <Restriction
          words={`This session is pinned to ${pinned.join(" and ")}.`}
          undo="Unpin"
          act={() => api("POST /v1/sessions/{id}/unpin", { id }).then(reload)}
        />
      )}
      {own.map((block) => (
        <Restriction
          key={block.action}
          words={blockWords(block, "in this session")}
          undo="Unblock"
          act={() => api("POST /v1/sessions/{id}/unblock", { id, body: { action: block.action } }).then(reload)}
        />
      ))}
    </>
  );
}
