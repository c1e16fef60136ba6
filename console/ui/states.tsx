import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import type { Query } from "../api/hooks.js";
import { Button, type Tone } from "./controls.js";
import { Text } from "./text.js";

/** Says why there is nothing, and what would put something here. */
export function Empty(props: { icon?: LucideIcon; title: string; children?: ComponentChildren }): VNode {
  const { icon: Icon, title, children } = props;
  return (
    <div class="empty">
      {Icon && <Icon size={20} />}
      <h2>{title}</h2>
      <div>{children}</div>
    </div>
  );
}

const ICONS = { neutral: Info, accent: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

/** A string in it is shown as `Text`. */
export function Notice(props: { tone?: Tone; actions?: ComponentChildren; children: ComponentChildren }): VNode {
  const { tone = "neutral", actions, children } = props;
  const Icon = ICONS[tone];
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon size={15} />
      <div>{typeof children === "string" ? <Text>{children}</Text> : children}</div>
      {actions}
    </div>
  );
}

/** Nothing, where there is no error. */
export function ErrorNotice({ error, retry }: { readonly error?: Error; readonly retry?: () => void }): VNode | null {
  if (!error) return null;
  return (
    <Notice tone="bad" actions={retry && <Button onClick={retry}>Try again</Button>}>
      {error.message}
    </Notice>
  );
}

/** A query's data once it is there, and its error in words. */
export function Loaded<Data>(props: { query: Query<Data>; children: (data: Data) => ComponentChildren }): VNode {
  const { data, error, reload } = props.query;
  const loading = (
    <p class="loading" role="status">
      Loading…
    </p>
  );
  return (
    <>
      <ErrorNotice error={error} retry={reload} />
      {data === undefined ? !error && loading : props.children(data)}
    </>
  );
}
