import type { VNode } from "preact";
import { useState } from "preact/hooks";

/** Controls, bidirectional marks, tags, fillers and odd spaces: whatever shows nothing or moves other text. */
const UNSEEN = /((?![\n\t ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;
const FOLD_LENGTH = 2000;

function codeOf(character: string): string {
  return `U+${(character.codePointAt(0) as number).toString(16).toUpperCase().padStart(4, "0")}`;
}

/** For where only a string will do, such as a title or a label. */
export function visible(text: string): string {
  return text.replace(new RegExp(UNSEEN, "gu"), (character) => `[${codeOf(character)}]`);
}

interface TextProps {
  readonly children: string | null | undefined;
  readonly mono?: boolean;
  /** One line, cut off where the room ends. Never for what a person is asked to approve. */
  readonly line?: boolean;
}

/** Text that an agent, a tool or a stranger wrote. It is never markup or a link, and nothing in it is hidden. */
export function Text({ children, mono, line }: TextProps): VNode {
  const [isWhole, setWhole] = useState(false);
  const text = children ?? "";
  const shown = isWhole ? text : text.slice(0, line ? 300 : FOLD_LENGTH).replace(/[\ud800-\udbff]$/, "");
  const parts = shown
    .split(UNSEEN)
    .map((part, index) => (index % 2 === 0 ? part : <span class="unseen">{codeOf(part)}</span>));
  return (
    <span class={`text${mono ? " mono" : ""}${line ? " line" : ""}`} dir="ltr">
      {parts}
      {!line && text.length > FOLD_LENGTH && !isWhole && (
        <button type="button" class="unfold" onClick={() => setWhole(true)}>
          Show {(text.length - shown.length).toLocaleString("en")} more characters
        </button>
      )}
    </span>
  );
}

/** Any JSON value, as hostile text. */
export function Value({ value, line }: { readonly value: unknown; readonly line?: boolean }): VNode {
  return (
    <Text mono line={line}>
      {typeof value === "string" && value !== "" ? value : JSON.stringify(value, null, line ? 0 : 2)}
    </Text>
  );
}
