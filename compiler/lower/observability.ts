import type { Observability, Output, Retention } from "../../ir/action.js";
import { at } from "../../ir/data.js";
import { quote } from "../../ir/print.js";
import type { WorldAction } from "../check/actions.js";
import { withoutUndefined } from "../check/declarations.js";
import { parseWindow } from "../check/time.js";
import type { World } from "../check/world.js";
import { didYouMean } from "../diagnostics/suggest.js";
import type { Path } from "../document/manifest.js";
import type { ActionBuilder } from "./builder.js";

/** Upstream's names for what every audit record holds anyway. They name no argument. */
const RECORD_FIELDS = ["action", "timestamp", "actor", "decision", "taint_status"];

function lowerLogging(action: WorldAction | null, { document, report }: World): Observability {
  const defaults = document.observability?.defaults ?? {};
  const own = (action && document.observability?.per_action?.[action.name]) ?? {};
  const params = action?.params.map(({ name }) => name) ?? [];
  for (const key of action?.open === false ? (["log_fields", "redact_fields"] as const) : []) {
    own[key]?.forEach((name, index) => {
      if (params.includes(name) || RECORD_FIELDS.includes(name) || params.includes(name.split(".")[0] as string))
        return;
      const path = ["observability", "per_action", action?.name as string, key, index];
      report.error(path, `${quote(action?.name)} has no param ${quote(name)}`, { hint: didYouMean(name, params) });
    });
  }
  const merged = (key: "log_fields" | "redact_fields"): string[] => [
    ...new Set([...(defaults[key] ?? []), ...(own[key] ?? [])]),
  ];
  return { log: merged("log_fields").filter((name) => !RECORD_FIELDS.includes(name)), redact: merged("redact_fields") };
}

export function policyObservability(world: World): Observability {
  const logging = lowerLogging(null, world);
  const retention = retentionAt(RETENTION, world) ?? retentionAt(DEFAULT_DURATION, world);
  const { record = "none" } = world.document.observability ?? {};
  if (record === "none") {
    warnOfRetention(world);
    return logging;
  }
  if (retention === "never") {
    world.report.error(["observability", "record"], "a history with the retention `never` would hold nothing", {
      hint: "write `record: none`, or another retention",
    });
  }
  return withoutUndefined({ ...logging, record, retention });
}

export function actionObservability({ action, concealed }: ActionBuilder, output: Output, world: World): Observability {
  return withoutUndefined({
    ...lowerLogging(action, world),
    retention: isRecorded(world.document) ? actionRetention(action.name, output.data, world) : undefined,
    conceal: concealed.call.length > 0 ? concealed.call : undefined,
    concealOutput: concealed.output.length > 0 ? concealed.output : undefined,
  });
}

const RETENTION = ["observability", "retention"];
const DEFAULT_DURATION = ["observability", "defaults", "retain_duration"];
const ofAction = (name: string): Path => ["observability", "per_action", name, "retain_duration"];
const ofClass = (name: string): Path => ["data_classes", name, "retention"];

function warnOfRetention({ document, report }: World): void {
  const classes = Object.keys(document.data_classes ?? {});
  const actions = Object.keys(document.observability?.per_action ?? {});
  const paths = [RETENTION, ...classes.map(ofClass), DEFAULT_DURATION, ...actions.map(ofAction)];
  const path = paths.find((keys) => keys.reduce(at, document) !== undefined);
  const hint = "they apply to history: switch that on with `observability: {record: calls}`";
  if (path) report.warn(path, "`retention` and `retain_duration` do nothing", { part: "key", hint });
}

const DAY = 86_400;
const HINT = "write it like 12h, 30d, 2w or 1y, or write session, forever or never";

function retentionAt(path: Path, { document, report }: World): Retention | undefined {
  const written = path.reduce(at, document);
  if (written === undefined) return undefined;
  const text = String(written).trim().toLowerCase();
  if (text === "session" || text === "forever" || text === "never") return text;
  const seconds = /^\d{1,3}y$/.test(text) ? Number.parseInt(text, 10) * 365 * DAY || undefined : parseWindow(text);
  // 0.1.0 took any text for upstream's keys, which matters only once something is recorded.
  if (seconds === undefined && (isRecorded(document) || path === RETENTION))
    report.error(path, `${quote(String(written))} is not a retention`, { hint: HINT });
  return seconds;
}

function isRecorded({ observability }: World["document"]): boolean {
  return (observability?.record ?? "none") !== "none";
}

function length(retention: Retention): number {
  return typeof retention === "number" ? retention : { never: -1, session: 0, forever: Number.MAX_VALUE }[retention];
}

/** The shortest of the action's own and those of the data classes that it handles. */
function actionRetention(action: string, classes: readonly string[], world: World): Retention | undefined {
  const paths = [ofAction(action), ...classes.map(ofClass)];
  return paths.flatMap((path) => retentionAt(path, world) ?? []).sort((left, right) => length(left) - length(right))[0];
}
