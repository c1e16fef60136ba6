import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { useAction } from "../../api/hooks.js";
import { Button, Dialog, ErrorNotice, Field } from "../../ui/index.js";

export interface AskFirstProps {
  readonly label: string;
  readonly icon: LucideIcon;
  readonly title: string;
  readonly isDanger?: boolean;
  readonly act: (fields: Readonly<Record<string, string>>) => Promise<unknown>;
  readonly children: ComponentChildren;
}

/** A button that opens a form, whose named fields go to `act`. */
export function AskFirst({ label, icon, title, isDanger, act, children }: AskFirstProps): VNode {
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

export function Choice({
  label,
  name,
  options,
}: {
  label: string;
  name: string;
  options: Record<string, string>;
}): VNode {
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
