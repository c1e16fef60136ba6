import { highlightCode } from "@lezer/highlight";
import { parser } from "@lezer/javascript";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { visible } from "../../ui/index.js";
import { SYNTAX } from "../authoring/syntax.js";

function linesOf(code: string): VNode[][] {
  const lines: VNode[][] = [[]];
  const put = (text: string, classes: string): unknown => lines.at(-1)?.push(<span class={classes}>{text}</span>);
  highlightCode(
    code,
    parser.parse(code),
    SYNTAX,
    (text, classes) => put(visible(text), classes),
    () => lines.push([]),
  );
  return lines;
}

/** All of it, and with nothing invisible, since a person agrees to what they see here. */
export function Code({ code }: { readonly code: string }): VNode {
  const lines = useMemo(() => linesOf(code.trimEnd()), [code]);
  return (
    <ol class="code mono" aria-label="Code" dir="ltr">
      {lines.map((line, index) => (
        <li key={index}>
          <span>{line}</span>
        </li>
      ))}
    </ol>
  );
}
