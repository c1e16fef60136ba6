import { type Dict, isDict } from "../../ir/data.js";
import { jsonOr } from "../../ir/json.js";

export function text(event: Dict, name: string): string {
  const value = event[name];
  if (typeof value !== "string" || value === "") throw new Error(`the event has no ${name}`);
  return value;
}

export function optionalText(event: Dict, name: string): string | undefined {
  return (event[name] ?? "") === "" ? undefined : text(event, name);
}

export function promptOf(event: Dict): string {
  return event.prompt === "" ? "" : text(event, "prompt");
}

export function dict(event: Dict, name: string): Dict {
  const value = event[name];
  if (!isDict(value)) throw new Error(`the event's ${name} is not an object`);
  return value;
}

/** What an agent sends as it is, or as JSON text. */
export function decoded(value: unknown): unknown {
  return typeof value === "string" ? jsonOr(value, value) : value;
}

/** To block the end of a turn would keep the agent running, but an unknown event that names a tool may be about to run it. */
export function otherEvent(name: string, event: Dict): null {
  if (event.tool_name === undefined || /^permission/i.test(name)) return null;
  throw new Error(`the event ${JSON.stringify(name)} is not known`);
}
