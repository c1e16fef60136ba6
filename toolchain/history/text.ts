import type { ArgumentOrigin, CallEvent, HistoryEvent } from "../../runtime/index.js";
import { clip } from "../wording.js";

const VALUE_LENGTH = 200;
/** A stopped call is what the reader came for. */
const STOPPED_LENGTH = 2000;
const INDENT = " ".repeat(31);

function shown(value: unknown, length: number = VALUE_LENGTH): string {
  return clip(JSON.stringify(value) ?? "", length);
}

function originLine({ path, tool, step, partly }: ArgumentOrigin): string {
  return `${partly ? "A part of " : ""}${path} came from ${tool}, step ${step}, which is not trusted.`;
}

function callLines(call: CallEvent): string[] {
  const { verdict, tool, args = {}, concealed, rule, reason, message, origins = [], approval, tainted } = call;
  const isStopped = verdict !== "allow";
  const values = concealed ? "(concealed)" : shown(args, isStopped ? STOPPED_LENGTH : VALUE_LENGTH);
  // The message of an unvouched argument says as much.
  const untrusted =
    reason === "UNVOUCHED_ARGUMENT" ? [] : origins.filter((one) => one.from === "output" && !one.trusted);
  return [
    `${call.step ? `#${call.step} ` : ""}${tool} ${values}`,
    ...(isStopped ? [`${rule ?? reason}: ${message}`, ...untrusted.map(originLine)] : []),
    ...(approval ? [`It waits for the approval ${approval}.`] : []),
    ...(tainted ? [`It taints the session: ${tainted.join(", ")}.`] : []),
  ];
}

function describe(event: HistoryEvent): [label: string, ...lines: string[]] | undefined {
  switch (event.kind) {
    case "user":
      return ["user", shown(event.text)];
    case "call":
      return [event.verdict, ...callLines(event)];
    case "result":
      if (event.output === undefined && !event.error) return undefined;
      return [event.error ? "error" : "result", `${event.step ? `#${event.step} ` : ""}${shown(event.output)}`];
    case "taint":
      return ["taint", `${event.channel} ${shown(event.output)}`];
    case "note":
      return [event.name, [event.action, event.rule, shown(event.data)].filter(Boolean).join(" ")];
    default:
      return event.task === undefined ? undefined : ["task", shown(event.task)];
  }
}

/** For people. There are none for an event that tells them nothing. They hold an agent's text, so escape them. */
export function eventLines(event: HistoryEvent): string[] {
  const [label, first, ...rest] = describe(event) ?? [];
  if (label === undefined) return [];
  return [`${event.time.slice(0, 19)}Z  ${label.padEnd(8)} ${first}`.trimEnd(), ...rest.map((line) => INDENT + line)];
}
