import { authoringRoutes } from "./authoring/routes.js";
import type { AuthoringOptions } from "./authoring/workshop.js";
import { consolePages } from "./pages.js";
import type { ServerOptions } from "./server.js";

/** What a server needs to serve the console. */
export function withConsole(options: AuthoringOptions): Pick<ServerOptions, "pages" | "routes" | "resumesShadow"> {
  const { editing, decides = true } = options;
  return { pages: consolePages, routes: authoringRoutes(options), resumesShadow: editing && decides };
}
