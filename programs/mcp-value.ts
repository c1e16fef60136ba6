import { isDict, member } from "../ir/data.js";

/** What a program gets for an MCP result: its structured content, else its text, else its blocks. */
export function mcpValue(result: unknown): unknown {
  const [content = [], structured] = [member(result, "content"), member(result, "structuredContent")];
  if (structured !== undefined || !Array.isArray(content)) return structured ?? result;
  const isText = content.every((block) => isDict(block) && block.type === "text");
  return isText ? content.map(({ text }) => text).join("\n") : content;
}
