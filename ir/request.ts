import { isDict } from "./data.js";

/** What only the runtime knows. Without it the session is fresh and nothing is vouched for. */
export interface SessionFacts {
  /** Seconds since 1970, UTC. */
  readonly now?: number;
  /** How many parents the session has. */
  readonly depth?: number;
  /** The name of the accepted program that makes this call. */
  readonly program?: string;
  /** The `grantKey` of each approval given for this very call. */
  readonly granted?: readonly string[];
  /** An answer for each of the action's fact queries, by its id. Once this is present, a missing answer denies. */
  readonly answers?: Readonly<Record<string, unknown>>;
}

/** A null field is absent. */
export interface Request {
  readonly tool: string;
  readonly args?: Readonly<Record<string, unknown>>;
  readonly actor?: string;
  readonly trust?: string;
  /** The untrusted channels read so far. */
  readonly taint?: readonly string[];
  /** The declared data classes held. */
  readonly data?: readonly string[];
  /** Facts from the host, never from the model. */
  readonly context?: Readonly<Record<string, unknown>>;
  readonly meta?: unknown;
  readonly sessionFacts?: SessionFacts;
}

function isStringList(value: unknown): boolean {
  if (!Array.isArray(value)) return false;
  for (let index = 0; index < value.length; index++) if (typeof value[index] !== "string") return false;
  return true;
}

function isSessionFacts(facts: unknown): boolean {
  if (!isDict(facts)) return false;
  for (const key in facts) {
    const value = facts[key];
    if (key === "now" || key === "depth") {
      if (value != null && !(typeof value === "number" && value >= 0 && value <= 2 ** 53)) return false;
    } else if (key === "program") {
      if (value != null && typeof value !== "string") return false;
    } else if (key === "granted") {
      if (value != null && !isStringList(value)) return false;
    } else if (key !== "answers" || (value != null && !isDict(value))) return false;
  }
  return true;
}

/** The request gate. An unknown field fails it even when null, so that a misspelt one is never taken for clean. */
export function isRequest(request: unknown): request is Request {
  if (!isDict(request) || typeof request.tool !== "string") return false;
  for (const key in request) {
    const value = request[key];
    switch (key) {
      case "tool":
      case "meta":
        break;
      case "args":
      case "context":
        if (value != null && !isDict(value)) return false;
        break;
      case "trust":
      case "actor":
        if (value != null && typeof value !== "string") return false;
        break;
      case "taint":
      case "data":
        if (value != null && !isStringList(value)) return false;
        break;
      case "sessionFacts":
        if (value != null && !isSessionFacts(value)) return false;
        break;
      default:
        return false;
    }
  }
  return true;
}
