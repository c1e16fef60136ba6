import { inReadingOrder } from "../../compiler/diagnostics/diagnostic.js";
import { renderDiagnostic } from "../../compiler/diagnostics/render.js";
import { readManifest } from "../../compiler/read/index.js";

export const underlined = ({ file, start, end }) => file.text.slice(start, end);

/** `problems` has each diagnostic as the text it underlines, its message and its hint. */
export function read(text, file = "ahc.yaml") {
  const reported = [];
  const manifest = readManifest(text, file, (diagnostic) => reported.push(diagnostic));
  const diagnostics = inReadingOrder(reported);
  return {
    manifest,
    document: manifest?.document,
    diagnostics,
    problems: diagnostics.map(({ span, message, hint }) => [underlined(span), message, hint]),
    rendered: diagnostics.map(renderDiagnostic).join("\n\n"),
  };
}

export const v2 = (body) => `version: "2.0"\n${body}`;
