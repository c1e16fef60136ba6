import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client.js";
import { useAction, useMe } from "../../api/hooks.js";
import { Button, Dialog, ErrorNotice, Field } from "../../ui/index.js";
import type { ShownProgram } from "./runs.js";

export const ACTS = {
  review: { label: "Agree", about: "You have read this code and its tools, and agree to them as they now are." },
  accept: { label: "Accept and sign", about: "It is signed with the server's key, and can then be run by name." },
  reject: { label: "Reject", about: "It is closed for good. If it was accepted, that is revoked." },
};
export type ActName = keyof typeof ACTS;

export function ActDialog({
  program,
  act,
  onClose,
}: {
  program: ShownProgram;
  act: ActName;
  onClose: () => void;
}): VNode {
  const [{ busy, error, run }, { role }] = [useAction(), useMe()];
  // The program as it was on the screen when this was opened.
  const [{ name, digest }] = useState(program);
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const { note, credential, expires } = Object.fromEntries(new FormData(event.target as HTMLFormElement)) as Partial<
      Record<string, string>
    >;
    const body = { act, digest, note, credential, expires: expires ? new Date(expires).toISOString() : undefined };
    run(() => api("POST /v1/programs/{id}/review", { id: name, body }).then(onClose));
  };
  return (
    <Dialog title={`${ACTS[act].label}: ${name}`} onClose={onClose}>
      <form class="stack" onSubmit={submit}>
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
        <ErrorNotice error={error} />
        <div class="row end">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" kind={act === "reject" ? "danger" : "primary"} busy={busy}>
            {ACTS[act].label}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
