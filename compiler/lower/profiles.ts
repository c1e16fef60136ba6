import { and, choose, FALSE, isIn, isLiteral, literal, literalList, not, or, TRUE } from "../../ir/construct.js";
import type { Expression, ExpressionOf } from "../../ir/expression.js";
import { quote, quoteList } from "../../ir/print.js";
import { checkProfiles } from "../check/profiles.js";
import type { ActionBuilder } from "./builder.js";
import { type Clause, writtenAs } from "./clauses.js";
import type { Compilation } from "./compilation.js";
import { compileCondition } from "./condition.js";
import { denyMissing, missingIf } from "./missing.js";
import { HAS_NOW } from "./request.js";
import { NO_CLOCK } from "./rules.js";

/** An entry of `linking`. The last has no clause. */
interface LinkingEntry {
  readonly profile: string;
  readonly clause: Clause | undefined;
}

/** Gives each action its profile gate, and says which profiles there are. */
export function lowerProfiles(compilation: Compilation): string[] {
  const { world } = compilation;
  const profiles = checkProfiles(world);
  for (const action of world.document.linking ? world.actions.values() : []) {
    const holders = [...profiles].flatMap(([name, actions]) => (actions.has(action) ? name : []));
    addGate(compilation.builderOf(action), holders, compilation);
  }
  return [...profiles.keys()];
}

/** Adds the guards for what each entry misses where it is reached. */
function lowerLinking(builder: ActionBuilder, compilation: Compilation): LinkingEntry[] {
  const { document, manifest } = compilation.world;
  const { action, needs } = builder;
  const target = { compilation, action, peers: [action], needs, picksProfile: true } as const;
  let isReached: Expression = TRUE;
  return (document.linking ?? []).map(({ when, profile }, index) => {
    const path = ["linking", index, "when"];
    const source = manifest.sourceOf(path);
    needs.readsClock = false;
    const condition = when === undefined ? undefined : compileCondition(when, path, target);
    if (needs.readsClock) builder.add("profile", not(HAS_NOW), { ...NO_CLOCK, source });
    const missing = missingIf(isReached, condition?.missing ?? []);
    denyMissing(builder, missing, "The choice of a profile", { source }, "profile");
    isReached = and(isReached, not(condition?.expression ?? TRUE));
    return { profile, clause: condition?.clause };
  });
}

/** `holders` are the profiles that include the action. */
function addGate(builder: ActionBuilder, holders: readonly string[], compilation: Compilation): void {
  const { manifest } = compilation.world;
  const links = lowerLinking(builder, compilation);
  const choice = links.reduceRight(
    (otherwise, { profile, clause }) => choose(clause?.expression ?? TRUE, literal(profile), otherwise),
    literal(""),
  );
  // Always a definition, so that a pin can put another profile in its place.
  builder.profile = compilation.definitions.define("profile", choice) as ExpressionOf<"definition">;
  const text = `!(profile in ${quoteList(holders)})`;
  builder.add("profile", not(isIn(builder.profile, literalList(holders))), {
    reason: "NOT_IN_PROFILE",
    message: `The session's profile does not include ${quote(builder.action.name)}.`,
    source: manifest.sourceOf(["linking"]),
    written: writtenAs({ ...picksNoneOf(holders, links), text, path: ["linking"] }, manifest),
  });
}

function joined(kind: Clause["kind"], expression: Expression, parts: readonly Clause[]): Clause {
  return { kind, expression, parts, text: "", path: ["linking"], range: { start: 0, end: 0 } };
}

/** The gate's condition in the author's own clauses, so that `explain` can show which of them picked the profile. */
function picksNoneOf(holders: readonly string[], links: readonly LinkingEntry[]): Clause {
  return links.reduceRight(
    (rest, { profile, clause }) => {
      const isOutside = !holders.includes(profile);
      if (!clause || isLiteral(rest.expression, isOutside)) return joined("literal", literal(isOutside), []);
      if (isOutside) return joined("or", or(clause.expression, rest.expression), [clause, rest]);
      const passedOver = joined("not", not(clause.expression), [clause]);
      return joined("and", and(passedOver.expression, rest.expression), [passedOver, rest]);
    },
    joined("literal", FALSE, []),
  );
}
