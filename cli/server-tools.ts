import * as z from "zod";
import type { ServerTarget } from "../integrations/mcp/connect.js";
import { MCP_PACKAGES } from "../integrations/mcp/packages.js";
import { inTime } from "../runtime/in-time.js";
import { loadOptional } from "../runtime/optional.js";
import { type ListedTool, toToolList } from "../toolchain/init/tool-list.js";
import { warn } from "./print.js";

const ignore = async (): Promise<void> => {};

/** Starts an MCP server of either revision, takes every page of its tools, and ends it. */
export async function listServerTools(target: ServerTarget, seconds: number): Promise<ListedTool[]> {
  const { ServerConnection } = await loadOptional(
    "Listing a server's tools",
    MCP_PACKAGES,
    () => import("../integrations/mcp/connect.js"),
  );
  const question = (): Promise<never> => Promise.reject(new Error("Only the list of tools is wanted."));
  const connection = new ServerConnection(target, { question, notification: ignore, trouble: ignore, ended: ignore });

  async function list(): Promise<ListedTool[]> {
    const client = await connection.open({ isNew: false, info: { name: "ahc-init", version: "1" }, capabilities: {} });
    const tools: unknown[] = [];
    const cursors = new Set<string>();
    for (let cursor: string | undefined; ; ) {
      // The SDK's own check would refuse the whole page for one odd tool.
      const page = await client.request({ method: "tools/list", params: { cursor } }, z.looseObject({}), {
        timeout: seconds * 1000,
      });
      for (const tool of [page.tools ?? []].flat()) tools.push(tool);
      cursor = typeof page.nextCursor === "string" ? page.nextCursor : undefined;
      if (cursor === undefined) return toToolList(tools, warn);
      if (cursors.has(cursor)) throw new Error("its pages go round in a circle");
      cursors.add(cursor);
    }
  }

  try {
    return await inTime(list(), seconds * 1000, `it took more than ${seconds} s, which --timeout raises`);
  } catch (error) {
    throw new Error(
      `cannot list the tools of ${"url" in target ? target.url.host : target.command[0]}: ${(error as Error).message}`,
    );
  } finally {
    await connection.close();
  }
}
