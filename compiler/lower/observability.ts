import type { Observability, Output } from "../../ir/action.js";
import { quote } from "../../ir/print.js";
import type { WorldAction } from "../check/actions.js";
import { withoutUndefined } from "../check/declarations.js";
import type { World } from "../check/world.js";
import { didYouMean } from "../diagnostics/suggest.js";
import type { ActionBuilder } from "./builder.js";
import { actionRetention, isRecorded, usualRetention } from "./retention.js";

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
  const [logging, retention] = [lowerLogging(null, world), usualRetention(world)];
  const record = world.document.observability?.record;
  if (!record || record === "none") return logging;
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
