import type { ManifestDocument } from "../../compiler/document/schema.js";
import { type Dice, keyed } from "./dice.js";
import { NAMES } from "./pools.js";

// The sections of a manifest that hold no condition.

export type Sections = Partial<ManifestDocument>;

export const CAPABILITIES = ["read_only", "internal_write", "approve_irreversible", "external_boundary"];
export const CONFIRMATIONS = ["auto", "soft_confirm", "hard_confirm", "require_human"];
export const STANDARD_LEVELS = ["untrusted", "semi_trusted", "trusted"];

/** Levels and actors are named in any letter case, so no two may differ in that alone. */
const CASELESS_NAMES = NAMES.filter((name) => name !== "send");

export function drawCallers(dice: Dice): Sections {
  const trust_levels = dice.maybe(0.3, () => dice.some(CASELESS_NAMES, 1, 4));
  const levels = trust_levels ?? STANDARD_LEVELS;
  const capabilities = (): string[] => dice.some(CAPABILITIES, 1, 4);
  const actor = () => ({ trust_tier: dice.pick(levels), permission_scope: dice.maybe(0.9, capabilities) });
  return {
    trust_levels,
    capability_matrix: dice.maybe(0.4, () =>
      keyed(levels, (level) => (level === levels.at(-1) ? CAPABILITIES : capabilities())),
    ),
    actors: dice.maybe(0.35, () => keyed(dice.some(CASELESS_NAMES, 1, 3), actor)),
    defaults: dice.maybe(0.3, () => ({ trust: dice.pick(levels), unknown_tool: "deny" as const })),
    trust_channels: dice.maybe(0.1, () => ({ user: { trust_level: dice.pick(levels), taint_by_default: false } })),
  };
}

export function drawZones(dice: Dice, actions: readonly string[]): Sections {
  const classes = dice.some(NAMES, 1, 3);
  const places = dice.some(NAMES, 5, 6);
  const [entities, zones] = [places.slice(0, 3), places.slice(3)];
  const confirmation = (): string | undefined => dice.maybe(0.5, () => dice.pick(CONFIRMATIONS));
  const pairs = zones.flatMap((from_zone) => zones.map((to_zone) => ({ from_zone, to_zone })));
  return {
    data_classes: keyed(classes, () => ({ confirmation: confirmation() })),
    entities: keyed(entities, () => ({ data_class: dice.pick(classes) })),
    trust_zones: keyed(zones, () => ({ entities: dice.some(entities, 1, 2) })),
    confirmation_classes: dice.maybe(0.2, () => keyed(CONFIRMATIONS, () => ({ blocking: dice.chance(0.5) }))),
    side_effect_surfaces: dice.some(actions, 1, 3).map((action) => ({
      action,
      touches: dice.some(places, 1, 2),
      data_classes_affected: dice.some(classes, 0, 2),
    })),
    transition_policies: dice.some(pairs, 1, 3).map((pair) => ({
      ...pair,
      ...(dice.chance(0.5) ? { allowed: false } : { allowed: true, confirmation: confirmation() }),
    })),
  };
}

export function drawCaps(dice: Dice, tools: readonly string[]): NonNullable<Sections["budgets"]> {
  const cap = (): number | undefined => dice.maybe(0.35, () => dice.pick([1, 2, 3, 1000]));
  return {
    max_actions_per_session: cap(),
    max_external_reads: cap(),
    max_external_writes: cap(),
    max_session_duration_s: dice.maybe(0.3, () => dice.pick([0.5, 60])),
    custom: dice.some(tools, 0, 1).map((tool) => ({ tool, max_calls: dice.between(0, 3) })),
  };
}

export const MODEL = "small";

export function drawEconomics(dice: Dice, levels: readonly string[]): Sections["economic"] {
  return {
    budgets: { per_request: dice.maybe(0.7, () => 0.5), per_session: dice.maybe(0.7, () => 2) },
    model_pricing: { [MODEL]: { input_per_1k: 0.001, output_per_1k: 0.002 } },
    uncertainty_multiplier: dice.maybe(0.3, () => 1.5),
    policies: dice.some(NAMES, 0, 2).map((name) => ({
      id: `cost ${name}`,
      condition: { trust_level: dice.pick(levels) },
      budget_override: dice.pick([0.1, { per_session: 1 }]),
    })),
  };
}

export function drawRecordKeeping(dice: Dice, actions: readonly string[]): Sections {
  return {
    observability: { defaults: { log_fields: dice.some(NAMES, 0, 2), redact_fields: dice.some(NAMES, 0, 2) } },
    taint_rules: [{ operation: dice.pick(actions), result: dice.pick(["preserve", "clear"] as const) }],
    provenance_policy: { track_all_channels: true },
    persistence_policy: { episode_scoped: true },
  };
}
