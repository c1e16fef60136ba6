import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren, ComponentProps, VNode } from "preact";
import { useEffect, useId, useRef } from "preact/hooks";

export type Tone = "neutral" | "accent" | "good" | "warn" | "bad";

export function Badge(props: { tone?: Tone; icon?: LucideIcon; children: ComponentChildren }): VNode {
  const { tone = "neutral", icon: Icon, children } = props;
  return (
    <span class={`badge ${tone}`}>
      {Icon && <Icon size={12} />}
      {children}
    </span>
  );
}

export function toneOf(verdict: string): Tone {
  return verdict === "allow" ? "good" : verdict === "deny" ? "bad" : verdict === "ask" ? "warn" : "accent";
}

export function VerdictBadge({ verdict }: { readonly verdict: string }): VNode {
  return <span class={`badge verdict ${toneOf(verdict)}`}>{verdict}</span>;
}

export type ButtonProps = ComponentProps<"button"> & {
  readonly kind?: "plain" | "primary" | "danger" | "quiet";
  readonly icon?: LucideIcon;
  /** It ignores clicks, and unlike `disabled` keeps the focus. */
  readonly busy?: boolean;
};

export function Button({ kind = "plain", icon: Icon, busy, children, onClick, ...rest }: ButtonProps): VNode {
  return (
    <button
      type="button"
      class={`button ${kind}`}
      aria-disabled={busy}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {Icon && <Icon size={14} />}
      {children}
    </button>
  );
}

export interface Tab {
  readonly href: string;
  readonly label: ComponentChildren;
  readonly current: boolean;
}

/** Links, so that each tab has an address. */
export function Tabs({ label, tabs }: { readonly label: string; readonly tabs: readonly Tab[] }): VNode {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(({ href, label, current }) => (
        <a key={href} href={href} aria-current={current ? "page" : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}

/** Modal for as long as it is rendered. */
export function Dialog(props: { title: string; onClose: () => void; children: ComponentChildren }): VNode {
  const [dialog, id] = [useRef<HTMLDialogElement>(null), useId()];
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => void setTimeout(() => opener?.focus());
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={props.onClose}>
      <h2 id={id}>{props.title}</h2>
      {props.children}
    </dialog>
  );
}
