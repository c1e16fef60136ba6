import { EDITOR_ROUTES } from "./editor-routes.js";
import { HEALTH_ROUTES } from "./health-routes.js";
import { PROGRAM_ROUTES } from "./program-routes.js";
import { SIMULATOR_ROUTES } from "./simulator-routes.js";

/** The routes behind the console's Policy, Simulator, Overview and Programs. */
export const AUTHORING_ROUTES = [...EDITOR_ROUTES, ...SIMULATOR_ROUTES, ...HEALTH_ROUTES, ...PROGRAM_ROUTES];
