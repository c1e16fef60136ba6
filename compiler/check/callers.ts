import { quote } from "../../ir/print.js";
import { canonicalName, lowerAscii } from "../../ir/text.js";
import { didYouMean } from "../diagnostics/suggest.js";
import type { NodePart, Path } from "../document/manifest.js";
import { CLASS_CAPABILITIES, type WorldAction } from "./actions.js";
import type { DeclarationReader } from "./declarations.js";
import type { Reporter } from "./reporter.js";

const STANDARD_LEVELS = ["untrusted", "semi_trusted", "trusted"];

export interface Actor {
  readonly name: string;
  readonly level: string;
  readonly scope: readonly string[];
}

export interface WorldCallers {
  /** Lowest first. */
  readonly levels: readonly string[];
  readonly defaultLevel: string;
  readonly userLevel: string;
  readonly actors: readonly Actor[];
  /** The capabilities of each level. Without it there is no capability gate. */
  readonly matrix: ReadonlyMap<string, readonly string[]> | undefined;
  /** A level's declared spelling. An unknown one is reported, and read as the lowest. */
  readonly level: (name: string, path: Path, part?: NodePart) => string;
}

export function checkCallers(
  { manifest: { document }, report }: DeclarationReader,
  actions: Iterable<WorldAction>,
): WorldCallers {
  const granted = Object.entries(document.capability_matrix ?? {});
  const grantedLevels = granted.map(([name]) => name);
  const levels = document.trust_levels ?? STANDARD_LEVELS.map((name) => canonicalName(name, grantedLevels));
  const lowest = levels[0] as string;
  const level: WorldCallers["level"] = (name, path, part) => {
    const known = canonicalName(name, levels);
    report.checkKnown("trust level", "trust_levels", known, path, new Set(levels), part);
    return levels.includes(known) ? known : lowest;
  };
  checkDistinct(levels, (_, index) => ["trust_levels", index], report);
  checkDistinct(grantedLevels, (name) => ["capability_matrix", name], report);
  checkDistinct(Object.keys(document.actors ?? {}), (name) => ["actors", name], report);

  const matrix =
    document.capability_matrix &&
    new Map(granted.map(([name, list]) => [level(name, ["capability_matrix", name], "key"), list]));
  const actors = Object.entries(document.actors ?? {}).map(([name, actor]) => ({
    name,
    level: level(actor.trust_tier, ["actors", name, "trust_tier"]),
    scope: actor.permission_scope ?? [],
  }));
  const channelLevels = new Map(
    Object.entries(document.trust_channels ?? {}).map(([name, { trust_level }]) => [
      name,
      trust_level && level(trust_level, ["trust_channels", name, "trust_level"]),
    ]),
  );
  for (const [name, { default_trust }] of Object.entries(document.trust_zones ?? {})) {
    if (default_trust) level(default_trust, ["trust_zones", name, "default_trust"]);
  }
  const defaultLevel = document.defaults?.trust ? level(document.defaults.trust, ["defaults", "trust"]) : lowest;
  const callers = { levels, defaultLevel, userLevel: channelLevels.get("user") ?? defaultLevel, actors, matrix, level };
  checkCapabilities(callers, [...actions], report);
  for (const [name, actor] of Object.entries(document.actors ?? {})) {
    const path = ["actors", name];
    if (!matrix || actor.permission_scope || report.wasDropped([...path, "permission_scope"])) continue;
    const hint = "list its capabilities, or write [] if none is meant";
    report.warn(path, `${quote(name)} has no \`permission_scope\`, and so no capability`, { part: "key", hint });
  }
  return callers;
}

/** Requests name levels and actors in any letter case. */
function checkDistinct(
  names: readonly string[],
  pathOf: (name: string, index: number) => Path,
  report: Reporter,
): void {
  const seen = new Set<string>();
  names.forEach((name, index) => {
    report.checkName(name, pathOf(name, index), "key");
    if (seen.has(lowerAscii(name)))
      report.error(pathOf(name, index), `${quote(name)} is declared twice, letter case aside`, { part: "key" });
    seen.add(lowerAscii(name));
  });
}

function checkCapabilities({ matrix, actors }: WorldCallers, actions: readonly WorldAction[], report: Reporter): void {
  if (report.wasDropped(["capability_matrix"])) return;
  if (!matrix) {
    const requiring = actions.find(({ document }) => document.required_capabilities);
    const scoped = actors.find(({ scope }) => scope.length > 0);
    const paths = [
      requiring && [...requiring.path, "required_capabilities"],
      scoped && ["actors", scoped.name, "permission_scope"],
    ];
    for (const path of paths)
      if (path) report.warn(path, `\`${path[2]}\` does nothing without a \`capability_matrix\``, { part: "key" });
    return;
  }
  const granted = new Set([...matrix.values()].flat());
  const known = new Set([...granted, ...Object.values(CLASS_CAPABILITIES)]);
  for (const { name, path, capabilities, document } of actions) {
    capabilities.forEach((capability, index) => {
      if (granted.has(capability)) return;
      const place = [
        ...path,
        ...(document.required_capabilities ? ["required_capabilities", index] : ["action_class"]),
      ];
      const hint = didYouMean(capability, granted) ?? "grant it in `capability_matrix`";
      report.warn(place, `no trust level has the capability ${quote(capability)}, so ${quote(name)} is always denied`, {
        hint,
      });
    });
  }
  for (const { name, scope } of actors) {
    const path = ["actors", name, "permission_scope"];
    for (const [index, capability] of scope.entries())
      report.checkKnown("capability", "capability_matrix", capability, [...path, index], known);
  }
}
