import { isDict } from "../ir/data.js";
import { quote } from "../ir/print.js";

function inlineString(text: string): string {
  if (/^[A-Za-z_][\w./-]*$/.test(text) && !/^(?:true|false|null)$/i.test(text)) return text;
  return text.includes('"') && /^[ -~]*$/.test(text) ? `'${text.replaceAll("'", "''")}'` : quote(text);
}

/** JSON data as one line of YAML that reads the same in a block and between braces. */
export function inline(value: unknown): string {
  if (typeof value === "string") return inlineString(value);
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (!isDict(value)) return String(value);
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${members.map(([key, member]) => `${inline(key)}: ${inline(member)}`).join(", ")}}`;
}
