// The HTTP API as types, for the console and other clients. Import it with `import type`.

import type * as z from "zod";
import type { AUTHORING_ROUTES } from "./authoring/routes.js";
import type * as historySchemas from "./history-schemas.js";
import type { ROUTES } from "./routes.js";
import type * as schemas from "./schemas.js";

type Input<Schema> = Schema extends z.ZodType ? z.input<Schema> : undefined;
type Output<Schema> = Schema extends z.ZodType ? z.output<Schema> : Schema extends string ? string : undefined;
type Fields<Schema> = Schema extends z.ZodType ? Partial<z.output<Schema>> : unknown;

/** What each route takes and gives: `Operations["getApproval"]["answer"]`. With no body or no answer, that is `never`. */
export type Operations = {
  [One in (typeof ROUTES | typeof AUTHORING_ROUTES)[number] as One["operation"]]: {
    readonly method: One["method"];
    readonly path: One["path"];
    readonly body: Input<NonNullable<One["body"]>>;
    readonly query: Fields<[NonNullable<One["query"]>] extends [never] ? undefined : NonNullable<One["query"]>> & {
      manifest?: string;
    };
    readonly answer: Output<NonNullable<One["answer"]>>;
  };
};

type AllSchemas = typeof schemas & typeof historySchemas;

/** `Schemas["Approval"]`. */
export type Schemas = {
  [Name in keyof AllSchemas]: Output<AllSchemas[Name]>;
};

export type { JobEvent } from "./authoring/workers.js";
