import { type Dict, isDict, member } from "../../../ir/data.js";
import { firstOf, listOf } from "./events.js";

/** A span, an event of one, or a log record. */
export interface Signal {
  readonly name: string;
  readonly trace: unknown;
  readonly span: unknown;
  readonly parent: unknown;
  /** Nanoseconds since 1970. */
  readonly start: bigint;
  readonly end: bigint;
  readonly attributes: Dict;
  readonly failed: boolean;
  readonly body: unknown;
  readonly events: readonly Signal[];
}

function plainValue(value: unknown): unknown {
  const [list, pairs, integer] = ["arrayValue", "kvlistValue", "intValue"].map((key) => member(value, key));
  if (list) return listOf(member(list, "values")).map(plainValue);
  if (pairs) return plainDict(listOf(member(pairs, "values")));
  if (Number.isSafeInteger(Number(integer))) return Number(integer);
  return isDict(value) ? Object.values(value)[0] : value;
}

function plainDict(pairs: unknown): Dict {
  if (isDict(pairs)) return pairs;
  return Object.fromEntries(listOf(pairs).map((pair) => [member(pair, "key"), plainValue(member(pair, "value"))]));
}

function toSignal(written: unknown): Signal {
  const nanoseconds = (...names: string[]): bigint =>
    BigInt(names.map((name) => String(member(written, name))).find((time) => /^[1-9]\d*$/.test(time)) ?? 0);
  const attributes = plainDict(member(written, "attributes"));
  const status = member(member(written, "status"), "code");
  const times = ["startTimeUnixNano", "timeUnixNano", "observedTimeUnixNano"];
  return {
    name: String(firstOf(written, "name", "eventName") ?? attributes["event.name"]),
    trace: member(written, "traceId"),
    span: member(written, "spanId"),
    parent: member(written, "parentSpanId"),
    start: nanoseconds(...times),
    end: nanoseconds("endTimeUnixNano", ...times),
    attributes,
    failed: status === 2 || status === "STATUS_CODE_ERROR" || "error.type" in attributes,
    body: plainValue(member(written, "body")),
    events: listOf(member(written, "events")).map(toSignal),
  };
}

/** The spans and log records of an export in OTLP's JSON. Undefined for anything else. */
export function signalsIn(value: unknown): Signal[] | undefined {
  const resources = firstOf(value, "resourceSpans", "resourceLogs", "batches");
  if (!Array.isArray(resources)) return undefined;
  return resources
    .flatMap((resource) => listOf(firstOf(resource, "scopeSpans", "instrumentationLibrarySpans", "scopeLogs")))
    .flatMap((scope) => listOf(firstOf(scope, "spans", "logRecords")))
    .map(toSignal);
}

/** The value of an attribute, be it whole or spread over keys such as `NAME.0.role`. */
export function attribute(attributes: Dict, name: string): unknown {
  if (Object.hasOwn(attributes, name)) return attributes[name];
  // OpenInference names each item of a list again, as in `NAME.0.message.role`.
  const inner = Object.entries(attributes)
    .filter(([key]) => key.startsWith(`${name}.`))
    .map(([key, value]) => [key.slice(name.length + 1).replace(/^(\d+)\.(?:message\w*|tool_call)\./, "$1."), value]);
  const keys = [...new Set(inner.map(([key]) => String(key).split(".")[0] as string))];
  const below = Object.fromEntries(inner);
  const gathered = Object.fromEntries(keys.map((key) => [key, attribute(below, key)]));
  if (keys.length === 0) return undefined;
  return keys.every((key) => /^\d+$/.test(key)) ? Object.values(gathered) : gathered;
}
