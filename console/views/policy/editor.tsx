import { setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Answer } from "../../api/client.js";
import { manifestEditing } from "./extensions.js";
import { type CoveredLine, setCoverage } from "./gutter.js";

interface EditorProps {
  readonly text: string;
  /** Without it the text cannot be changed. */
  readonly onChange?: (text: string) => void;
  /** Both must be of this very text. While one is absent, the earlier marks stay. */
  readonly diagnostics?: Answer<"POST /v1/draft/check">["diagnostics"];
  readonly coverage?: readonly CoveredLine[];
  /** Each new one puts the cursor there. */
  readonly place?: { readonly line: number };
}

export function Editor({ text, onChange, diagnostics, coverage, place }: EditorProps): VNode {
  const [parent, editor, changed] = [useRef<HTMLDivElement>(null), useRef<EditorView>(null), useRef(onChange)];
  changed.current = onChange;
  useLayoutEffect(() => {
    const reporting = EditorView.updateListener.of(({ docChanged, state }) => {
      if (docChanged) changed.current?.(state.doc.toString());
    });
    const extensions = [manifestEditing(), reporting, EditorState.readOnly.of(!onChange)];
    const view = new EditorView({ doc: text, extensions, parent: parent.current as HTMLElement });
    editor.current = view;
    return () => view.destroy();
  }, []);

  useLayoutEffect(() => {
    const view = editor.current as EditorView;
    const { doc } = view.state;
    if (doc.toString() !== text) view.dispatch({ changes: { from: 0, to: doc.length, insert: text } });
  }, [text]);

  useLayoutEffect(() => {
    const view = editor.current as EditorView;
    const marks = diagnostics?.map(({ hint, message, ...rest }) => ({
      ...rest,
      message: hint ? `${message}\n${hint}` : message,
    }));
    if (marks) view.dispatch(setDiagnostics(view.state, marks));
  }, [diagnostics]);

  useLayoutEffect(() => coverage && editor.current?.dispatch({ effects: setCoverage.of(coverage) }), [coverage]);

  useEffect(() => {
    const view = editor.current as EditorView;
    if (!place || !(place.line >= 1)) return;
    const { from } = view.state.doc.line(Math.min(Math.floor(place.line), view.state.doc.lines));
    view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    view.focus();
  }, [place]);

  return <div class="editor" ref={parent} />;
}
