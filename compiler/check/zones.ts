import { quote } from "../../ir/print.js";
import type { Path } from "../document/manifest.js";
import type { WorldAction } from "./actions.js";
import type { DeclarationReader } from "./declarations.js";

export interface Surface {
  readonly zones: Set<string>;
  readonly affected: Set<string>;
  /** The classes of the entities that it touches. */
  readonly touched: Set<string>;
}

export interface Transition {
  readonly from: string;
  readonly to: string;
  /** The data classes that show that the session holds data of `from`. */
  readonly classes: readonly string[];
  readonly effect: "deny" | "ask" | null;
  readonly path: Path;
}

export interface Zones {
  readonly dataClasses: readonly string[];
  /** The data classes whose confirmation blocks. */
  readonly confirmed: ReadonlySet<string>;
  readonly surfaces: ReadonlyMap<string, Surface>;
  readonly transitions: readonly Transition[];
  readonly blocks: (confirmation: string | undefined, path: Path) => boolean;
  readonly dataClass: (name: string, path: Path) => string;
}

const STANDARD_CONFIRMATIONS = { auto: false, soft_confirm: false, hard_confirm: true, require_human: true };

export function checkZones(
  { manifest: { document }, report }: DeclarationReader,
  actions: ReadonlyMap<string, WorldAction>,
): Zones {
  const entities = new Map(Object.entries(document.entities ?? {}));
  const zones = new Map(Object.entries(document.trust_zones ?? {}).map(([name, zone]) => [name, zone.entities ?? []]));
  const classes = new Map(Object.entries(document.data_classes ?? {}));
  const confirmations = new Map(Object.entries(STANDARD_CONFIRMATIONS));
  for (const [name, { blocking }] of Object.entries(document.confirmation_classes ?? {}))
    confirmations.set(name, blocking);

  const dataClass: Zones["dataClass"] = (name, path) => {
    report.checkKnown("data class", "data_classes", name, path, classes);
    return name;
  };
  const blocks: Zones["blocks"] = (name, path) => {
    if (name !== undefined) report.checkKnown("confirmation class", "confirmation_classes", name, path, confirmations);
    return confirmations.get(name ?? "") === true;
  };

  for (const name of classes.keys()) report.checkName(name, ["data_classes", name], "key");
  for (const [name, { data_class }] of entities)
    if (data_class) dataClass(data_class, ["entities", name, "data_class"]);
  for (const [name, members] of zones) {
    for (const [index, entity] of members.entries())
      report.checkKnown("entity", "entities", entity, ["trust_zones", name, "entities", index], entities);
  }

  const touchable = new Set([...entities.keys(), ...zones.keys()]);
  const surfaces = new Map<string, Surface>();
  document.side_effect_surfaces?.forEach(({ action, touches = [], data_classes_affected: affected = [] }, position) => {
    const path = ["side_effect_surfaces", position];
    report.checkKnown("action", "actions", action, [...path, "action"], actions);
    const surface = surfaces.get(action) ?? { zones: new Set(), affected: new Set(), touched: new Set() };
    surfaces.set(action, surface);
    for (const [index, name] of affected.entries())
      surface.affected.add(dataClass(name, [...path, "data_classes_affected", index]));
    for (const [index, name] of touches.entries()) {
      if (!report.wasDropped(["trust_zones", name]))
        report.checkKnown("entity or zone", "entities", name, [...path, "touches", index], touchable);
      for (const [zoneName, members] of zones)
        if (zoneName === name || members.includes(name)) surface.zones.add(zoneName);
      const held = entities.get(name)?.data_class;
      if (held) surface.touched.add(held);
    }
  });

  const transitions = (document.transition_policies ?? []).map((policy, position): Transition => {
    const path = ["transition_policies", position];
    const { from_zone: from, to_zone: to } = policy;
    for (const key of ["from_zone", "to_zone"] as const)
      report.checkKnown("zone", "trust_zones", policy[key], [...path, key], zones);
    const held = (zones.get(from) ?? []).flatMap((entity) => entities.get(entity)?.data_class ?? []);
    const asks = blocks(policy.confirmation, [...path, "confirmation"]);
    return { from, to, classes: [...new Set(held)], effect: policy.allowed ? (asks ? "ask" : null) : "deny", path };
  });
  const confirmed = [...classes].filter(([name, entry]) =>
    blocks(entry.confirmation, ["data_classes", name, "confirmation"]),
  );
  return {
    dataClasses: [...classes.keys()],
    confirmed: new Set(confirmed.map(([name]) => name)),
    surfaces,
    transitions,
    blocks,
    dataClass,
  };
}

/** Warns of transitions that nothing in a session can set off, given the classes that reads add to it. */
export function warnOfIdleTransitions(
  { transitions, surfaces }: Zones,
  read: ReadonlySet<string>,
  { report }: DeclarationReader,
): void {
  const entered = new Set([...surfaces.values()].flatMap((surface) => [...surface.zones]));
  for (const { from, to, classes, effect, path } of transitions) {
    if (!effect) continue;
    if (!classes.some((name) => read.has(name))) {
      const hint = `give the reads of that zone a surface, or \`output: {data: [${classes[0] ?? "…"}]}\``;
      report.warn(
        [...path, "from_zone"],
        `no read can trigger this transition: none brings in data of ${quote(from)}`,
        { hint },
      );
    } else if (!entered.has(to)) {
      report.warn([...path, "to_zone"], `this transition does nothing: no action's surface enters ${quote(to)}`);
    }
  }
}
