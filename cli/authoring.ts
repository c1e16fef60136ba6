import { join } from "node:path";
import { packageFolder } from "../compiler/package-folder.js";
import { authoringRoutes as routesWith } from "../server/authoring/routes.js";
import type { Route } from "../server/route.js";

/** For `startServer({routes})`. Their worker is built from authoring-worker.ts. */
export function authoringRoutes({ edit }: { readonly edit: boolean }): readonly Route[] {
  return routesWith({ edit, worker: join(packageFolder(), "dist", "authoring-worker.js") });
}
