import { and, choose, field, has, isIn, literal, literalList, not, or, REQUEST, TRUE } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { getOrInsert } from "../../ir/maps.js";
import type { Actor, WorldCallers } from "../check/callers.js";
import type { Definitions } from "./definitions.js";

const HAS_TRUST = has(field(REQUEST, "trust"));
const HAS_ACTOR = has(field(REQUEST, "actor"));

function spelled(name: "trust" | "actor", names: readonly string[], optional: boolean): Expression {
  const sent = field(REQUEST, name, "string", optional);
  return names.length > 0 ? { op: "canonical", operands: [sent], names } : sent;
}

/** Who calls, as expressions on the request's `trust` and `actor`. */
export class CallerExpressions {
  /** As declared, or as sent if it is not. Empty when there is none. */
  readonly actor: Expression;
  private readonly trust: Expression;
  private readonly permissions = new Map<string, Expression>();
  private effectiveLevel: Expression | undefined;

  constructor(
    private readonly callers: WorldCallers,
    private readonly definitions: Definitions,
  ) {
    this.actor = spelled(
      "actor",
      callers.actors.map(({ name }) => name),
      true,
    );
    this.trust = spelled("trust", callers.levels, false);
  }

  /** The level that holds: the lower of the request's and its actor's. An unknown one counts as the lowest. */
  level(): Expression {
    const { levels, actors, defaultLevel } = this.callers;
    const reaches = (level: string): Expression => {
      const high = levels.slice(levels.indexOf(level));
      const byActor = this.isOneOf(actors.filter((actor) => high.includes(actor.level)));
      return or(
        and(not(HAS_ACTOR), this.trustAmong(high, high.includes(defaultLevel))),
        and(byActor, this.trustAmong(high, true)),
      );
    };
    const [lowest = "", ...higher] = levels;
    this.effectiveLevel ??= higher.reduce(
      (below, level) => choose(reaches(level), literal(level), below),
      literal(lowest),
    );
    return this.definitions.share("trust_level", this.effectiveLevel);
  }

  /** Whether the caller has all the capabilities. */
  has(capabilities: readonly string[]): Expression {
    const { matrix } = this.callers;
    if (!matrix || capabilities.length === 0) return TRUE;
    const sorted = [...new Set(capabilities)].sort();
    return getOrInsert(this.permissions, JSON.stringify(sorted), () => {
      const covers = (granted: readonly string[] = []): boolean =>
        sorted.every((capability) => granted.includes(capability));
      const value = this.isEnough(
        (level) => covers(matrix.get(level)),
        (actor) => covers(actor.scope),
      );
      return value.op === "literal" ? value : this.definitions.define(`may_${sorted.join("_")}`, value);
    });
  }

  private isEnough(levelSuffices: (level: string) => boolean, scopeSuffices: (actor: Actor) => boolean): Expression {
    const { levels, actors, defaultLevel } = this.callers;
    const asActorOfTier = levels.map((tier, rank) => {
      const enough = levels.filter((level, index) => levelSuffices(index < rank ? level : tier));
      const members = actors.filter((actor) => actor.level === tier && scopeSuffices(actor));
      return and(this.isOneOf(members), this.trustAmong(enough, levelSuffices(tier)));
    });
    return or(
      and(not(HAS_ACTOR), this.trustAmong(levels.filter(levelSuffices), levelSuffices(defaultLevel))),
      ...asActorOfTier,
    );
  }

  private isOneOf(actors: readonly Actor[]): Expression {
    return isIn(this.actor, literalList(actors.map(({ name }) => name)));
  }

  private trustAmong(levels: readonly string[], ifAbsent: boolean): Expression {
    const isAmong = isIn(this.trust, literalList(levels));
    return ifAbsent ? or(not(HAS_TRUST), isAmong) : and(HAS_TRUST, isAmong);
  }
}
