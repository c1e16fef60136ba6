import { Play } from "lucide-preact";
import type { VNode } from "preact";
import { api, type Schemas } from "../../api/client.js";
import { type Query, useAction, useMe } from "../../api/hooks.js";
import { Button, Notice, Text } from "../../ui/index.js";
import type { SessionControlsProps } from "./controls.js";

type Controls = Schemas["Controls"];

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

function blockWords({ action, until }: Controls["blocked"][number], scope: string): string {
  return `${action} is blocked ${scope}${until ? ` until ${new Date(until * 1000).toLocaleString()}` : ""}.`;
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
