// The HTTP API as types, for the console and other clients. Import it with `import type`.

import type * as z from "zod";
import type { AUTHORING_TABLE } from "./authoring/routes.js";
import type * as historySchemas from "./history-schemas.js";
import type { ROUTE_TABLE } from "./routes.js";
import type * as schemas from "./schemas.js";

type Input<Schema> = Schema extends z.ZodType ? z.input<Schema> : undefined;
type Output<Schema> = Schema extends z.ZodType ? z.output<Schema> : Schema extends string ? string : undefined;
type Fields<Schema> = [Schema] extends [never] ? unknown : Partial<Output<Schema>>;
type Table = typeof ROUTE_TABLE & typeof AUTHORING_TABLE;

/** Such as `"GET /v1/approvals/{id}"`. */
export type Endpoint = keyof Table;
export type Operation = Table[Endpoint]["operation"];

// What a route takes and gives. With no body or no answer, that is `never`.
export type BodyOf<Name extends Endpoint> = Input<NonNullable<Table[Name]["body"]>>;
export type QueryOf<Name extends Endpoint> = Fields<NonNullable<Table[Name]["query"]>> & { manifest?: string };
export type Answer<Name extends Endpoint> = Output<NonNullable<Table[Name]["answer"]>>;

type AllSchemas = typeof schemas & typeof historySchemas;

/** `Schemas["Approval"]`. */
export type Schemas = {
  [Name in keyof AllSchemas]: Output<AllSchemas[Name]>;
};

export type { JobEvent } from "./authoring/workers.js";
