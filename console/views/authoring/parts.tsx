import { ArrowRight } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import type { Schemas } from "../../api/client.js";
import { causeOf, Text, type Tone, VerdictBadge, withQuery } from "../../ui/index.js";
import "./authoring.css";

type ShownDecision = Pick<Schemas["Decision"], "verdict" | "reason" | "rule">;

export const shortHash = (hash: string): string => hash.slice(0, 8);

export function Decided({ outcome }: { readonly outcome: ShownDecision }): VNode {
  return (
    <span class="decided">
      <VerdictBadge verdict={outcome.verdict} />
      {outcome.verdict !== "allow" && <span class="muted">{causeOf(outcome)}</span>}
    </span>
  );
}

export function Change({ before, after }: { readonly before: ShownDecision; readonly after: ShownDecision }): VNode {
  return (
    <span class="decided">
      <Decided outcome={before} />
      <ArrowRight size={13} class="muted" />
      <span class="for-readers">becomes</span>
      <Decided outcome={after} />
    </span>
  );
}

export function Figure(props: { label: string; tone?: Tone; note?: string; value?: string | number }): VNode {
  return (
    <div class={`card figure ${props.tone ?? ""}`}>
      <span class="muted">{props.label}</span>
      <strong>{props.value ?? "–"}</strong>
      <small class="muted">{props.note}</small>
    </div>
  );
}

export function SourceLink({ file, line }: { readonly file: string; readonly line: number }): VNode {
  return (
    <a class="mono" href={withQuery("/policy", { file, line: String(line) })}>
      <Text>{`${file}:${line}`}</Text>
    </a>
  );
}

export function Working({ children }: { readonly children: ComponentChildren }): VNode {
  return (
    <p class="working muted" role="status">
      {children}
    </p>
  );
}

interface Choice {
  readonly label: string;
  readonly chosen: boolean;
  choose(): void;
}

/** A few choices side by side, of which one is taken. */
export function Segments({ label, choices }: { readonly label: string; readonly choices: readonly Choice[] }): VNode {
  return (
    <fieldset class="segments" aria-label={label}>
      {choices.map(({ label, chosen, choose }) => (
        <button key={label} type="button" aria-pressed={chosen} onClick={choose}>
          {label}
        </button>
      ))}
    </fieldset>
  );
}
