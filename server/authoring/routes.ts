import { listRoutes } from "../route.js";
import { DRAFT_ROUTES } from "./draft-routes.js";
import { EDITOR_ROUTES } from "./editor-routes.js";
import { HEALTH_ROUTES } from "./health-routes.js";
import { PROGRAM_ROUTES } from "./program-routes.js";

/** The routes behind the console's Policy, Simulator, Overview and Programs. */
export const AUTHORING_TABLE = { ...EDITOR_ROUTES, ...DRAFT_ROUTES, ...HEALTH_ROUTES, ...PROGRAM_ROUTES };
export const AUTHORING_ROUTES = listRoutes(AUTHORING_TABLE);
