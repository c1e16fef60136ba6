import { consolePages } from "./pages.js";
import type { ServerOptions } from "./server.js";

export interface ConsoleOptions {
  /** Whether an operator may change the manifest's file. */
  readonly editing: boolean;
}

/** What a server needs to serve the console. */
export function withConsole(_options: ConsoleOptions): Pick<ServerOptions, "pages" | "routes"> {
  return { pages: consolePages, routes: [] };
}
