import { isDict } from "../../../ir/data.js";
import type { ParseShape } from "../../../ir/expression.js";
import { isRequest, type Request } from "../../../ir/request.js";
import { every, isOwnKey } from "./values.js";

export type RequestField = Exclude<keyof Request, "meta">;

/** One decision's view of a request: its own fields, in one layout whatever the request's. */
export interface Call extends Readonly<Record<RequestField, unknown>> {
  readonly request: unknown;
  readonly isWellFormed: boolean;
  /** What has been parsed so far, by shape and value. */
  parsed: Map<ParseShape, Map<unknown, unknown>> | undefined;
}

export function readRequest(request: unknown): Call {
  let tool: unknown, args: unknown, actor: unknown, trust: unknown;
  let taint: unknown, data: unknown, context: unknown, sessionFacts: unknown;
  // The commonest requests are seen to be well formed in this same pass. All others go through the full gate.
  let isPlain = true;
  if (isDict(request)) {
    for (const key in request) {
      const value = request[key];
      if (!isOwnKey(request, key)) isPlain = false;
      else if (key === "tool") tool = value;
      else if (key === "args") {
        args = value;
        isPlain &&= isDict(value);
      } else if (key === "trust") {
        trust = value;
        isPlain &&= typeof value === "string";
      } else if (key === "taint") {
        taint = value;
        isPlain &&= Array.isArray(value) && (value.length === 0 || every(value, (item) => typeof item === "string"));
      } else if (key === "context") {
        context = value;
        isPlain &&= isDict(value);
      } else {
        isPlain = false;
        if (key === "sessionFacts") sessionFacts = value;
        else if (key === "actor") actor = value;
        else if (key === "data") data = value;
      }
    }
  }
  const isWellFormed = (isPlain && typeof tool === "string") || isRequest(request);
  return { request, isWellFormed, tool, args, actor, trust, taint, data, context, sessionFacts, parsed: undefined };
}
