import { and, choose, FALSE, isIn, isLiteral, literal, literalList, not, or, TRUE } from "../../ir/construct.js";
import type { Expression, ExpressionOf } from "../../ir/expression.js";
import type { Source } from "../../ir/policy.js";
import { quote } from "../../ir/print.js";
import type { WorldAction } from "../check/actions.js";
import { checkProfiles } from "../check/profiles.js";
import type { World } from "../check/world.js";
import type { ActionBuilder } from "./builder.js";
import { type Clause, writtenAs } from "./clauses.js";
import type { Compilation } from "./compilation.js";
import { compileCondition } from "./condition.js";
import { Needs } from "./facts.js";
import { denyMissing, type MissingValue, missingIf } from "./missing.js";
import { HAS_NOW } from "./request.js";
import { NO_CLOCK } from "./rules.js";

/** An entry of `linking`. The last has no clause. */
interface LinkingEntry {
  readonly profile: string;
  readonly clause: Clause | undefined;
  readonly source: Source;
  /** Each holds only where the entry is reached. */
  readonly missing: readonly MissingValue[];
  readonly readsClock: boolean;
}

/** `linking` as it applies to an action. */
interface LoweredLinking {
  readonly links: readonly LinkingEntry[];
  readonly needs: Needs;
  /** Always a definition, so that a pin can put another profile in its place. */
  readonly picked: ExpressionOf<"definition">;
}

/** Gives each action its profile gate, and says which profiles there are. */
export function lowerProfiles(compilation: Compilation): string[] {
  const { world } = compilation;
  const profiles = checkProfiles(world);
  let linking: LoweredLinking | undefined;
  for (const action of world.document.linking ? world.actions.values() : []) {
    // Only what the session answers can differ by action, as a sum includes the call's own part.
    if (!linking || linking.needs.facts.size > 0) linking = lowerLinking(action, compilation);
    const holders = [...profiles].flatMap(([name, actions]) => (actions.has(action) ? name : []));
    addGate(compilation.builderOf(action), linking, holders, world);
  }
  return [...profiles.keys()];
}

function lowerLinking(action: WorldAction, compilation: Compilation): LoweredLinking {
  const { document, manifest } = compilation.world;
  const needs = new Needs();
  const target = { compilation, action, peers: [action], needs, picksProfile: true } as const;
  let isReached: Expression = TRUE;
  const links = (document.linking ?? []).map(({ when, profile }, index): LinkingEntry => {
    const path = ["linking", index, "when"];
    needs.readsClock = false;
    const condition = when === undefined ? undefined : compileCondition(when, path, target);
    const missing = missingIf(isReached, condition?.missing ?? []);
    isReached = and(isReached, not(condition?.expression ?? TRUE));
    return {
      profile,
      clause: condition?.clause,
      source: manifest.sourceOf(path),
      missing,
      readsClock: needs.readsClock,
    };
  });
  const choice = links.reduceRight(
    (otherwise, { profile, clause }) => choose(clause?.expression ?? TRUE, literal(profile), otherwise),
    literal(""),
  );
  return { links, needs, picked: compilation.definitions.define("profile", choice) as LoweredLinking["picked"] };
}

/** `holders` are the profiles that include the action. */
function addGate(
  builder: ActionBuilder,
  linking: LoweredLinking,
  holders: readonly string[],
  { manifest }: World,
): void {
  const { links, needs, picked } = linking;
  for (const declaration of needs.context.values()) builder.needs.readContext(declaration);
  for (const [id, fact] of needs.facts) builder.needs.facts.set(id, fact);
  for (const { source, missing, readsClock } of links) {
    if (readsClock) builder.add("profile", not(HAS_NOW), { ...NO_CLOCK, source });
    denyMissing(builder, missing, "The choice of a profile", { source }, "profile");
  }
  builder.profile = picked;
  const text = `!(profile in [${holders.map(quote).join(", ")}])`;
  builder.add("profile", not(isIn(picked, literalList(holders))), {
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
