import type { Dict } from "../../ir/data.js";

export function text(event: Dict, name: string): string {
  const value = event[name];
  if (typeof value !== "string" || value === "") throw new Error(`the event has no ${name}`);
  return value;
}

export function optionalText(event: Dict, name: string): string | undefined {
  return (event[name] ?? "") === "" ? undefined : text(event, name);
}
