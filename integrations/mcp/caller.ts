import {
  CLIENT_CAPABILITIES_META_KEY,
  LOG_LEVEL_META_KEY,
  type ServerContext,
  type StandardSchemaV1,
} from "@modelcontextprotocol/server";
import { type Dict, member } from "../../ir/data.js";

/** A request or a notification, without its id. */
export interface McpMessage {
  readonly method: string;
  readonly params?: Dict;
}

/** The client, as the work on one of its requests sees it, on either revision. */
export interface McpCaller {
  readonly signal: AbortSignal;
  readonly capabilities: unknown;
  /** The lowest level of log messages that it wants, if it wants any. */
  readonly logLevel: string | undefined;
  /** Absent unless it asked for progress. */
  readonly progress: ((params: Dict) => void) | undefined;
  /** Puts an elicitation, sampling or roots request to it. */
  ask(question: McpMessage): Promise<Dict>;
}

/** The longest timer there is. How long to wait is for the two ends to say. */
export const NO_TIMEOUT = 2 ** 31 - 1;

/** Takes a result as it came, where the SDK's own schemas would drop the fields that they do not know. */
export const AS_IT_CAME: StandardSchemaV1<unknown, Dict> = {
  "~standard": { version: 1, vendor: "ahc", validate: (value) => ({ value: value as Dict }) },
};

export function progressOf({ mcpReq }: ServerContext): McpCaller["progress"] {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  return (params) => {
    // It fails only once the client has gone.
    mcpReq.notify({ method: "notifications/progress", params: { ...params, progressToken } }).catch(() => {});
  };
}

/** What a request of the new revision says of its client. */
export function envelopeOf({ mcpReq }: ServerContext): Pick<McpCaller, "capabilities" | "logLevel"> {
  return {
    capabilities: member(mcpReq.envelope, CLIENT_CAPABILITIES_META_KEY),
    logLevel: member(mcpReq.envelope, LOG_LEVEL_META_KEY) as string | undefined,
  };
}
