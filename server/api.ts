// The HTTP API as types, for the console and other clients. Import it with `import type`.

import type * as z from "zod";
import type * as historySchemas from "./history-schemas.js";
import type { RouteTable } from "./routes.js";
import type * as schemas from "./schemas.js";

type Input<Schema> = Schema extends z.ZodType ? z.input<Schema> : undefined;
type Output<Schema> = Schema extends z.ZodType ? z.output<Schema> : Schema extends string ? string : undefined;
type Fields<Schema> = [Schema] extends [never] ? unknown : Partial<Output<Schema>>;

/** Such as `"GET /v1/approvals/{id}"`. */
export type Endpoint = keyof RouteTable;
export type OperationId = RouteTable[Endpoint]["operation"];

// What a route takes and gives. With no body or no answer, that is `never`.
export type BodyOf<Name extends Endpoint> = Input<NonNullable<RouteTable[Name]["body"]>>;
export type QueryOf<Name extends Endpoint> = Fields<NonNullable<RouteTable[Name]["query"]>> & { manifest?: string };
export type Answer<Name extends Endpoint> = Output<NonNullable<RouteTable[Name]["answer"]>>;

type AllSchemas = typeof schemas & typeof historySchemas;

/** `Schemas["Approval"]`. */
export type Schemas = {
  [Name in keyof AllSchemas]: Output<AllSchemas[Name]>;
};

export type { JobEvent } from "./authoring/workers.js";
