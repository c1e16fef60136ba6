import type { Observability } from "../../ir/action.js";
import { member } from "../../ir/data.js";
import { quote } from "../../ir/print.js";
import type { WorldAction } from "../check/actions.js";
import type { World } from "../check/world.js";
import { didYouMean } from "../diagnostics/suggest.js";

interface Logging {
  readonly log_fields?: readonly string[];
  readonly redact_fields?: readonly string[];
}

/** Upstream's names for what every audit record holds anyway. They name no argument. */
const RECORD_FIELDS = ["action", "timestamp", "actor", "decision", "taint_status"];

export function lowerObservability(action: WorldAction | null, { document, report }: World): Observability {
  const defaults: Logging = document.observability?.defaults ?? {};
  const own: Logging =
    (action && (member(document.observability?.per_action, action.name) as Logging | undefined)) ?? {};
  const params = action?.params.map(({ name }) => name) ?? [];
  for (const key of action?.open === false ? (["log_fields", "redact_fields"] as const) : []) {
    own[key]?.forEach((name, index) => {
      if (params.includes(name) || RECORD_FIELDS.includes(name) || params.includes(name.split(".")[0] as string))
        return;
      const path = ["observability", "per_action", action?.name as string, key, index];
      report.error(path, `${quote(action?.name)} has no param ${quote(name)}`, { hint: didYouMean(name, params) });
    });
  }
  const merged = (key: keyof Logging): string[] => [...new Set([...(defaults[key] ?? []), ...(own[key] ?? [])])];
  return { log: merged("log_fields").filter((name) => !RECORD_FIELDS.includes(name)), redact: merged("redact_fields") };
}
