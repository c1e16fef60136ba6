import { editorRoutes } from "./editor-routes.js";
import { healthRoutes } from "./health-routes.js";
import { programRoutes } from "./program-routes.js";
import { simulatorRoutes } from "./simulator-routes.js";
import { type AuthoringOptions, Workshop } from "./workshop.js";

/** The routes behind the console's Policy, Simulator, Overview and Programs. */
export function authoringRoutes(options: AuthoringOptions) {
  const workshop = new Workshop(options);
  return [
    ...editorRoutes(workshop),
    ...simulatorRoutes(workshop),
    ...healthRoutes(workshop),
    ...programRoutes(workshop),
  ];
}

export type AuthoringRoutes = ReturnType<typeof authoringRoutes>;
