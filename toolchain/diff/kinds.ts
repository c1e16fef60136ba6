import type { Declaration, Vouching } from "../../ir/action.js";
import { getOrInsert } from "../../ir/maps.js";
import { LINK_KIND } from "../../runtime/provenance/containment.js";
import type { Pair } from "./comparison.js";
import { both } from "./findings.js";

type Kind = string | null;

export function scalarsOf(declarations: readonly Declaration[], prefix = ""): [string, Declaration][] {
  return declarations.flatMap((declaration): [string, Declaration][] => {
    const { name, values, items = values, fields } = declaration;
    if (items) return scalarsOf([items], prefix);
    return fields ? scalarsOf(fields, `${prefix}${name}.`) : [[prefix + name, declaration]];
  });
}

function vouchesFor(kind: Kind, vouching: Vouching): boolean {
  return vouching.kind === kind || (kind === LINK_KIND && vouching.kind === null && vouching.take.endsWith("links"));
}

/** For each kind, the params and fields that have it, as one text. */
function usesOf(pairs: readonly Pair[], side: 0 | 1): Map<Kind, string> {
  const uses = new Map<Kind, string[]>();
  for (const [index, { actions }] of pairs.entries()) {
    const { params, output } = actions[side];
    const own = [
      ...scalarsOf(params).map(([path, { kind }]) => ({ kind, place: [path] })),
      ...output.vouches.map(({ kind, field, take }) => ({ kind, place: [field, take] })),
    ];
    for (const { kind, place } of own) {
      if (kind && kind !== LINK_KIND) getOrInsert(uses, kind, () => []).push(JSON.stringify([index, place]));
    }
  }
  return new Map([...uses].map(([kind, places]) => [kind, places.sort().join()]));
}

/** A kind is only a name that joins params to vouching fields, so it is compared by what it joins. */
export class KindComparison {
  readonly #renamed = new Map<Kind, Kind>();

  constructor(readonly pairs: readonly Pair[]) {
    const [old, young] = [usesOf(pairs, 0), usesOf(pairs, 1)];
    const added = new Map([...young].filter(([kind]) => !old.has(kind)).map(([kind, uses]) => [uses, kind]));
    for (const [kind, uses] of old) if (!young.has(kind)) this.#renamed.set(kind, added.get(uses) ?? kind);
  }

  /** The name that the later policy has for a kind of either. */
  current(kind: Kind): Kind {
    return this.#renamed.get(kind) ?? kind;
  }

  /** The actions with a field that a param gains or loses by going from one kind to another. */
  changedVouchers(before: Kind, after: Kind): { pair: Pair; isGained: boolean }[] {
    if (this.current(before) === after) return [];
    return this.pairs.flatMap((pair) => {
      const [old, young] = both([before, after], (kind, side) =>
        pair.actions[side].output.vouches
          .filter((vouching) => vouchesFor(kind, vouching))
          .map(({ field, take, when }) => JSON.stringify([field, take, when])),
      );
      return [
        ...(young.some((field) => !old.includes(field)) ? [{ pair, isGained: true }] : []),
        ...(old.some((field) => !young.includes(field)) ? [{ pair, isGained: false }] : []),
      ];
    });
  }
}
