import { acceptCompletion, autocompletion, type CompletionSource, closeBrackets } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { api } from "../../api/client.js";
import { styleNonce } from "../../ui/index.js";
import { SYNTAX } from "../authoring/syntax.js";
import { coverageGutter } from "./gutter.js";

const ICONS = { key: "property", value: "enum", variable: "variable", field: "property", function: "function" };

const suggest: CompletionSource = async (context) => {
  if (!context.explicit && !context.matchBefore(/[\w.]/)) return null;
  const body = { text: context.state.doc.toString(), offset: context.pos };
  // The check of the same text says what is wrong with the server.
  const answer = await api("POST /v1/draft/complete", { body }).catch(() => undefined);
  if (!answer) return null;
  const hasColon = /^\w*:/.test(body.text.slice(body.offset));
  const options = answer.suggestions.map(({ label, kind, detail, description }) => ({
    label,
    detail,
    info: description,
    type: ICONS[kind],
    boost: kind === "function" ? -1 : 0,
    apply: kind === "key" && !hasColon ? `${label}: ` : label,
  }));
  return { from: answer.from, options, validFor: /^\w*$/ };
};

const THEME = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "12.5px / 1.7 var(--mono)", fontVariantLigatures: "none" },
  ".cm-content": { padding: "12px 0 40vh", caretColor: "var(--text)" },
  ".cm-line": { padding: "0 16px 0 8px" },
  ".cm-gutters": { border: "0", background: "var(--surface)", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "44px", paddingRight: "8px" },
  ".cm-activeLine": { background: "var(--sunken)" },
  ".cm-specialChar": { color: "var(--bad)" },
  ".cm-tooltip": {
    border: "1px solid var(--border)",
    borderRadius: "var(--radius)",
    background: "var(--surface)",
    boxShadow: "var(--shadow-high)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { padding: "4px", font: "12px var(--mono)", maxHeight: "240px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "4px 8px", borderRadius: "4px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": {
    background: "var(--accent-soft)",
    color: "var(--text)",
  },
  ".cm-completionDetail": { marginLeft: "16px", color: "var(--muted)", fontStyle: "normal" },
  ".cm-completionMatchedText": { color: "var(--accent)", textDecoration: "none" },
  // The default marks are images at data: addresses, which the content security policy refuses.
  ".cm-lintRange": {
    backgroundImage: "none",
    textDecoration: "underline wavy var(--warn)",
    textUnderlineOffset: "3px",
  },
  ".cm-lintRange-error": { textDecorationColor: "var(--bad)" },
  ".cm-diagnostic": { maxWidth: "480px", padding: "6px 10px" },
  ".cm-panels": { background: "var(--sunken)", color: "var(--text)" },
  ".cm-panels-bottom": { borderTop: "1px solid var(--border)" },
  ".cm-button, .cm-textfield": {
    border: "1px solid var(--border-strong)",
    borderRadius: "var(--radius)",
    background: "var(--surface)",
    fontSize: "12px",
  },
});

/** Chrome would keep the replaced text's look in a style attribute, which the content security policy refuses. */
const TYPING_OVER = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { state } = view;
    if (inputType !== "insertText" || !data || state.selection.main.empty || state.readOnly) return false;
    view.dispatch(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

export const manifestEditing = (): Extension => [
  EditorView.cspNonce.of(styleNonce()),
  EditorView.contentAttributes.of({ "aria-label": "Manifest text", tabindex: "0" }),
  EditorView.lineWrapping,
  THEME,
  TYPING_OVER,
  lineNumbers(),
  coverageGutter,
  highlightActiveLine(),
  highlightSpecialChars({ addSpecialChars: /\p{Default_Ignorable_Code_Point}/u }),
  history(),
  yaml(),
  syntaxHighlighting(SYNTAX),
  bracketMatching(),
  closeBrackets(),
  autocompletion({ override: [suggest], icons: false }),
  keymap.of([
    { key: "Tab", run: acceptCompletion },
    indentWithTab,
    ...defaultKeymap,
    ...historyKeymap,
    ...searchKeymap,
    ...lintKeymap,
  ]),
];
