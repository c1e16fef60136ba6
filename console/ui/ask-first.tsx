import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { useAction } from "../api/hooks.js";
import { Button, type ButtonProps, Dialog } from "./controls.js";
import { ErrorNotice } from "./states.js";

export interface AskFirstProps extends Pick<ButtonProps, "kind" | "icon"> {
  readonly label: string;
  readonly title: string;
  readonly act: (fields: Readonly<Partial<Record<string, string>>>) => Promise<unknown>;
  readonly children: ComponentChildren;
}

function Form({ label, kind, title, children, close, ...props }: AskFirstProps & { close: () => void }): VNode {
  // A person agrees to what was on the screen when this was opened, whatever has been loaded since.
  const [act] = useState(() => props.act);
  const { run, busy, error } = useAction();
  const submit = (event: Event): void => {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.currentTarget as HTMLFormElement)) as Record<string, string>;
    void run(() => act(fields).then(close));
  };
  return (
    <Dialog title={title} onClose={close}>
      <form class="stack" onSubmit={submit}>
        {children}
        <ErrorNotice error={error} />
        <div class="row end">
          <Button onClick={close}>Cancel</Button>
          <Button type="submit" kind={kind === "danger" ? kind : "primary"} busy={busy}>
            {label}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

/** A button that opens a form, whose named fields go to `act`. */
export function AskFirst(props: AskFirstProps): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button kind={props.kind} icon={props.icon} onClick={() => setOpen(true)}>
        {props.label}
      </Button>
      {isOpen && <Form {...props} close={() => setOpen(false)} />}
    </>
  );
}
