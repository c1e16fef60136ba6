import { Check, X } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { api, type Schemas } from "../../api/client.js";
import { useAction, useMe } from "../../api/hooks.js";
import { Button, ErrorNotice, Field, Input } from "../../ui/index.js";
import { useKeys } from "./keys.js";

type Approval = Schemas["Approval"];

/** So that a double click on one ask cannot answer the next, unread. */
const SETTLE_MILLISECONDS = 500;

export function AnswerForm({ approval, onAnswer }: { approval: Approval; onAnswer: (now: Approval) => void }): VNode {
  const me = useMe();
  const { run, busy, error } = useAction();
  const [note, setNote] = useState("");
  const [credential, setCredential] = useState("");
  const [isSettled, setSettled] = useState(false);
  const form = useRef<HTMLElement>(null);
  useEffect(() => void setTimeout(() => setSettled(true), SETTLE_MILLISECONDS), []);
  // A key only moves the focus, so that stray typing answers nothing.
  const focus = (kind: string) => () => form.current?.querySelector<HTMLElement>(`.button.${kind}`)?.focus();
  useKeys({ a: focus("primary"), r: focus("danger") });

  if (!me.can("approve")) return <footer class="answer muted">A viewer can read an ask, and cannot answer it.</footer>;
  const { id, approvers, approvedBy, waitingFor, reason } = approval;
  const needsCredential = me.role === "operator" && approvers.length > 0 && !waitingFor.includes("user");
  const hasApproved = approvedBy.some(({ name }) => name === me.name);
  const answer = (verb: "approve" | "reject", remember?: true) => () =>
    run(async () => {
      const token = needsCredential ? credential.trim() : undefined;
      if (token === "") throw new Error("Only an enrolled approver can answer this. Give their credential.");
      const body = { note: note.trim() || undefined, remember };
      const answered = await api(`POST /v1/approvals/{id}/${verb}`, { id, body, token });
      setNote("");
      setCredential("");
      onAnswer(answered);
    });
  const isInert = busy || !isSettled;
  return (
    <footer ref={form} class="answer">
      <ErrorNotice error={error} />
      {needsCredential && (
        <Field label="Approver's credential" hint="It is used for this answer, and not kept.">
          <Input type="password" value={credential} onValue={setCredential} />
        </Field>
      )}
      <div class="row">
        <Input
          aria-label="Note for the agent"
          placeholder="Note for the agent (optional)"
          maxLength={2000}
          value={note}
          onValue={setNote}
        />
        <Button kind="danger" icon={X} busy={isInert} onClick={answer("reject")}>
          Reject
        </Button>
        {reason === "UNVOUCHED_ARGUMENT" && !hasApproved && (
          <Button
            title="These values then pass for the rest of the session"
            busy={isInert}
            onClick={answer("approve", true)}
          >
            Approve and remember
          </Button>
        )}
        {!hasApproved && (
          <Button kind="primary" icon={Check} busy={isInert} onClick={answer("approve")}>
            Approve
          </Button>
        )}
      </div>
    </footer>
  );
}
