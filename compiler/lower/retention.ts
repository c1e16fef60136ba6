import type { Retention } from "../../ir/action.js";
import { member } from "../../ir/data.js";
import { quote } from "../../ir/print.js";
import { parseWindow } from "../check/time.js";
import type { World } from "../check/world.js";
import type { Path } from "../document/manifest.js";

const DAY = 86_400;
const HINT = "write it like 12h, 30d, 2w or 1y, or write session, forever or never";

function retentionAt(path: Path, { document, report }: World): Retention | undefined {
  const written = path.reduce<unknown>((parent, key) => member(parent, String(key)), document);
  if (written === undefined) return undefined;
  const text = String(written).trim().toLowerCase();
  if (text === "session" || text === "forever" || text === "never") return text;
  const seconds = /^\d{1,3}y$/.test(text) ? Number.parseInt(text, 10) * 365 * DAY || undefined : parseWindow(text);
  // 0.1.0 took any text for upstream's keys, which matters only once something is recorded.
  if (seconds === undefined && (isRecorded(document) || (path[1] === "retention" && path.length === 2)))
    report.error(path, `${quote(String(written))} is not a retention`, { hint: HINT });
  return seconds;
}

export function isRecorded({ observability }: World["document"]): boolean {
  return (observability?.record ?? "none") !== "none";
}

function length(retention: Retention): number {
  return typeof retention === "number" ? retention : { never: -1, session: 0, forever: Number.MAX_VALUE }[retention];
}

/** Of all that has no retention of its own. */
export function usualRetention(world: World): Retention | undefined {
  const own = retentionAt(["observability", "retention"], world);
  return own ?? retentionAt(["observability", "defaults", "retain_duration"], world);
}

/** The shortest of the action's own and those of the data classes that it handles. */
export function actionRetention(action: string, classes: readonly string[], world: World): Retention | undefined {
  const paths = [
    ["observability", "per_action", action, "retain_duration"],
    ...classes.map((name) => ["data_classes", name, "retention"]),
  ];
  return paths.flatMap((path) => retentionAt(path, world) ?? []).sort((left, right) => length(left) - length(right))[0];
}
