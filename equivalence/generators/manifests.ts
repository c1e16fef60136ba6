import type { ManifestDocument } from "../../compiler/document/schema.js";
import type { Dict } from "../../ir/data.js";
import { drawActions, drawPredicates, KIND } from "./actions.js";
import { drawCondition } from "./conditions.js";
import { drawDeclaration } from "./declarations.js";
import { drawGateway, drawLists, drawSchemaDialect } from "./dialects.js";
import { type Dice, keyed } from "./dice.js";
import { NAMES, TOOLS } from "./pools.js";
import { drawRules, MOMENTS } from "./rules.js";
import { membersOf, termsOf } from "./terms.js";
import { drawCallers, drawCaps, drawEconomics, drawRecordKeeping, drawZones, STANDARD_LEVELS } from "./world.js";

/** A large one has the many params and long lists that backends write in other forms. */
export function drawWorld(dice: Dice, isLarge = false): ManifestDocument {
  const names = dice.some(TOOLS, 1, isLarge ? 6 : 3);
  const callers = drawCallers(dice);
  const world = {
    ...callers,
    ...dice.maybe(0.3, () => drawZones(dice, names)),
    ...dice.maybe(0.1, () => drawRecordKeeping(dice, names)),
    economic: dice.maybe(0.15, () => drawEconomics(dice, callers.trust_levels ?? STANDARD_LEVELS)),
    budgets: dice.maybe(0.2, () => ({
      ...drawCaps(dice, names),
      max_tokens_per_session: dice.pick([undefined, 5000]),
    })),
  };
  const actions = drawActions(dice, names, world, isLarge);
  const context = keyed(dice.some(NAMES, 0, 2), () => drawDeclaration(dice));
  const inSchemas = actions.filter(() => dice.chance(0.15));
  const escalation = () => ({ condition: dice.pick(["always", "tainted", "tainted"] as const) });
  return {
    version: "2.0",
    manifest: { name: dice.pick(NAMES), expires: dice.maybe(0.04, () => dice.pick(MOMENTS)) },
    ...world,
    context,
    kinds: {
      [KIND]: {
        vouched_when: dice.maybe(0.5, () =>
          drawCondition(dice, { terms: termsOf("value", { type: "str" }), tests: [] }, 0),
        ),
      },
    },
    actions: Object.fromEntries(
      actions.map((action) => [
        action.name,
        { ...action.document, params: inSchemas.includes(action) ? undefined : action.params },
      ]),
    ),
    schemas: Object.fromEntries(inSchemas.map(({ name, params }) => [name, params])),
    predicates: dice.maybe(0.2, () => drawPredicates(dice, actions)),
    escalation_rules: dice.maybe(0.1, () => keyed(dice.some(names, 1), escalation)),
    ...drawRules(dice, { actions, world, context: membersOf("context", context), isLarge }),
  };
}

export function drawSuite(dice: Dice): Dict {
  const { manifest, capability_matrix, ...rest } = drawWorld(dice);
  return { suite: manifest?.name, capabilities: capability_matrix, ...rest };
}

/** A valid manifest in any dialect. Its text is `JSON.stringify` of it. */
export function drawManifest(dice: Dice): Dict {
  if (dice.chance(0.8)) return drawWorld(dice);
  return dice.pick([drawSuite, drawSchemaDialect, drawSchemaDialect, drawGateway, drawGateway, drawLists])(dice);
}
