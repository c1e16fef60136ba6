import { quote } from "../../ir/print.js";
import { decisionText, indented, showValue } from "../wording.js";
import type { Evidence } from "./evidence.js";
import type { GateFinding, GateReport } from "./gates.js";
import type { Explanation } from "./index.js";

const MAX_EVIDENCE = 8;
const GATE_WIDTH = 13;

function evidenceLine({ condition, holds, values }: Evidence): string {
  const shown = values.map(({ name, value }) => `${name} is ${showValue(value)}`);
  return `${holds ? "true: " : "false:"} ${condition}${shown.length > 0 ? `, where ${shown.join(" and ")}` : ""}`;
}

/** Where it was written, and the tests that settled it. */
export function findingLines({ source, evidence }: GateFinding): string[] {
  const more = evidence.length - MAX_EVIDENCE;
  return [
    ...source.map(({ file, line, text }) => `${file}:${line}: ${text}`),
    ...evidence.slice(0, MAX_EVIDENCE).map(evidenceLine),
    ...(more > 0 ? [`and ${more} more`] : []),
  ];
}

function gateLines({ gate, status, findings }: GateReport): string[] {
  const name = gate.padEnd(GATE_WIDTH);
  if (status !== "stopped") return [name + (status === "none" ? "-" : status)];
  return findings.flatMap((each) => [name + decisionText(each), ...indented(findingLines(each), GATE_WIDTH + 2)]);
}

function remedyLines({ decision, remedies, gates, recordedOnly }: Explanation): string[] {
  if (recordedOnly)
    return ["", "This is what the log records. It lacks the arguments, context or history to show more."];
  if (decision.verdict === "allow") return [];
  const ways = remedies.map(({ changes }) => changes.map(({ description }) => description).join(", and "));
  if (ways.length === 0) {
    if (gates.length === 0 || decision.reason === "INVALID_REQUEST") return ["", "The request itself must be mended."];
    if (decision.reason === "VALUE_MISSING")
      return ["", "What is missing must be supplied first. Whether the call then passes depends on its value."];
    return ["", "No change to the call, the caller or the session was found that lets it through. Edit the manifest."];
  }
  const needs = (...kinds: string[]): boolean =>
    remedies.every(({ changes }) => changes.some(({ kind }) => kinds.includes(kind)));
  const only = needs("approval")
    ? "an approval"
    : needs("session")
      ? "another session"
      : "an approval or another session";
  return [
    "",
    ...(needs("approval", "session")
      ? [`No change to the call alone was found. It takes ${only}, or an edit of the manifest.`]
      : []),
    "The smallest change that lets it through, checked by replay:",
    ...indented(ways.map((way, index) => (index === 0 ? way : `or ${way}`))),
  ];
}

export function explanationLines(explanation: Explanation): string[] {
  const { decision, gates, remembered = [] } = explanation;
  return [
    `${decision.action === null ? "" : `${decision.action}: `}${decisionText(decision)}`,
    decision.message,
    ...remembered.map((rule) => `The rule ${quote(rule)} does not ask, as it remembers an earlier approval.`),
    ...(gates.length > 0 ? ["", ...indented(gates.flatMap(gateLines))] : []),
    ...remedyLines(explanation),
  ];
}
