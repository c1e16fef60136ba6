import { draftManifest } from "../toolchain/init/draft.js";
import { serversIn } from "../toolchain/init/mcp-config.js";
import type { ListedTool } from "../toolchain/init/tool-list.js";
import { listConfigured, offerProxy } from "./configured-servers.js";
import { writeWhole } from "./files.js";
import { warn } from "./print.js";
import { listServerTools } from "./server-tools.js";
import { readData, readTools } from "./tool-file.js";

export interface ToolOptions {
  readonly fromTools?: string;
  readonly timeout: number;
  readonly yes?: boolean;
  readonly wrap?: boolean;
}

/** A large API can draw thousands. */
const MAX_WARNINGS = 30;

function write(manifest: string, tools: readonly ListedTool[]): void {
  const { text, declared, notes } = draftManifest(tools, manifest);
  for (const note of notes.slice(0, MAX_WARNINGS)) warn(note);
  if (notes.length > MAX_WARNINGS) warn(`and ${notes.length - MAX_WARNINGS} more, noted in the params' descriptions`);
  writeWhole(manifest, text);
  console.log(`Wrote ${manifest}.`);
  console.log(`It declares ${declared} of ${tools.length} tools. Review it, then run: ahc validate ${manifest}`);
}

/** From the tools that a file lists, from the servers that it configures, or else from the server of `command`. */
export async function draftFromTools(
  manifest: string,
  command: readonly string[],
  options: ToolOptions,
): Promise<void> {
  const { fromTools: file, timeout: seconds, yes, wrap } = options;
  const data = file === undefined ? undefined : readData(file);
  const servers = serversIn(data);
  if (wrap && !servers) throw new Error("--wrap goes with a file that configures MCP servers, such as .mcp.json");
  if (file === undefined) return write(manifest, await listServerTools({ command }, seconds));
  if (!servers) return write(manifest, readTools(file, data));
  const { tools, listed } = await listConfigured(file, servers, { seconds, yes });
  write(manifest, tools);
  await offerProxy(file, listed, manifest, wrap);
}
