import type { VNode } from "preact";
import { api } from "../../api/client.js";
import { useMe } from "../../api/hooks.js";
import { AskFirst, type AskFirstProps, Field } from "../../ui/index.js";
import type { ShownProgram } from "./runs.js";

const ACTS = {
  review: { label: "Agree", about: "You have read this code and its tools, and agree to them as they now are." },
  accept: { label: "Accept and sign", about: "It is signed with the server's key, and can then be run by name." },
  reject: { label: "Reject", about: "It is closed for good. If it was accepted, that is revoked." },
};

function Act({ program, act, reload }: { program: ShownProgram; act: keyof typeof ACTS; reload: () => void }): VNode {
  const [{ name, digest, status, acceptance }, { role }] = [program, useMe()];
  const send: AskFirstProps["act"] = ({ note, credential, expires }) => {
    const body = { act, digest, note, credential, expires: expires ? new Date(expires).toISOString() : undefined };
    return api("POST /v1/programs/{id}/review", { id: name, body }).finally(reload);
  };
  const label = act === "reject" && acceptance ? "Revoke" : ACTS[act].label;
  const next = status === "reviewed" ? "accept" : "review";
  const kind = act === "reject" ? "danger" : act === next ? "primary" : "plain";
  return (
    <AskFirst label={label} kind={kind} title={`${label}: ${name}`} act={send}>
      <p>{ACTS[act].about}</p>
      {role !== "approver" && (
        <Field label="Your approver's credential" hint="From ahc approvals enroll. A review is a person's own.">
          <input name="credential" type="password" autocomplete="off" required />
        </Field>
      )}
      {act === "accept" && (
        <Field label="Expires (optional)">
          <input name="expires" type="date" />
        </Field>
      )}
      <Field label="Note (optional)">
        <input name="note" maxLength={2000} />
      </Field>
    </AskFirst>
  );
}

/** A button for each thing that can still be done to a program. */
export function actsOn(program: ShownProgram, reload: () => void): VNode[] {
  if (program.closed) return [];
  const open = program.status === "accepted" ? (["reject"] as const) : (["reject", "review", "accept"] as const);
  return open.map((act) => <Act key={act} program={program} act={act} reload={reload} />);
}
