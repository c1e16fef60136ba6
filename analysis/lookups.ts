import type { Scalar, Type } from "../ir/expression.js";
import { asType, emptyOf, entriesOf, memberAt } from "./data.js";
import { areEqual, indexOf, itemAt } from "./lists.js";
import { asNumber, compare } from "./numbers.js";
import { MAX_SLOTS, type RequestPlace, type RequestScript } from "./place.js";
import { type Formula, NO, YES } from "./script.js";
import {
  always,
  constant,
  dataAt,
  either,
  inSomeCase,
  mapCases,
  type SmtTerm,
  type SmtValue,
  type TermOf,
} from "./terms.js";

// Reading a map by a key and a list by a position. Undefined stands for a read that the solver does not follow.

/** At most one of these holds. */
type Choices = readonly { readonly when: Formula; readonly value: SmtValue }[];

/** The first item that meets `body`. With `isUnique` no second one does. */
function choose(
  list: RequestPlace,
  key: string,
  body: (item: RequestPlace) => Formula,
  read: (item: RequestPlace) => SmtValue,
  isUnique: boolean,
): { readonly found: Formula; readonly choices: Choices } | undefined {
  const { script } = list;
  return script.once(`${list.name} chooses ${key}`, () => {
    if (list.slots.length >= MAX_SLOTS) return undefined;
    const slots = [...list.slots, list.addSlot()];
    const found = list.some(key, body);
    let rest = found;
    const choices = slots.map(({ present, place }, position) => {
      // Slots have no order, so one that fits need not be the first.
      const isLater =
        isUnique || position === slots.length - 1 ? NO : script.once(`${key} skips ${place.name}`, () => script.flag());
      script.implies(script.unrounded, script.not(isLater));
      const isIt = script.all([present, body(place), script.not(isLater)]);
      const when = script.all([rest, isIt]);
      rest = script.all([rest, script.not(isIt)]);
      return { when, value: read(place) };
    });
    script.implies(rest, NO);
    return { found, choices };
  });
}

function inMap(script: RequestScript, { key: name, place, shape }: TermOf<"data">, key: SmtTerm): Choices | undefined {
  if (shape && !("values" in shape)) return undefined;
  const keys = entriesOf(place);
  const read = (item: RequestPlace): SmtValue => always(dataAt(memberAt(item), shape?.values));
  const own = keys.slots.find((slot) => key.key === `${slot.place.name}.text`);
  if (own) return [{ when: YES, value: read(own.place) }];
  const isKey = (item: RequestPlace): Formula =>
    inSomeCase(script, asType(dataAt(item), "string"), (term) => areEqual(script, term, key));
  return choose(keys, `${name} has ${key.key}`, isKey, read, true)?.choices;
}

function inItems(script: RequestScript, list: TermOf<"items">, index: SmtTerm): Choices | undefined {
  const { place } = list;
  const read = (item: RequestPlace): SmtValue => itemAt(list, item);
  const own = place.slots.find((slot) => index.key === `(to_real ${slot.place.numbers.get("index")})`);
  if (own) return [{ when: YES, value: read(own.place) }];
  const isThere = (item: RequestPlace): Formula => compare(script, "=", indexOf(place, item), index);
  const chosen = choose(place, `${list.key} at ${index.key}`, isThere, read, true);
  const { smt } = asNumber(index);
  const isInRange = `(and (is_int ${smt}) (<= 0.0 ${smt}) (< ${smt} (to_real ${place.number("size")})))`;
  if (chosen) script.assert(`(= ${chosen.found.smt} ${isInRange})`);
  return chosen?.choices;
}

/** Undefined if it is in any case. */
function overCases<Case extends { readonly when: Formula }>(
  script: RequestScript,
  value: SmtValue,
  find: (term: SmtTerm) => readonly Case[] | undefined,
): readonly Case[] | undefined {
  const found = value.map(({ when, term }) =>
    find(term)?.map((each) => ({ ...each, when: script.all([when, each.when]) })),
  );
  return found.includes(undefined) ? undefined : (found as Case[][]).flat();
}

function inList(script: RequestScript, list: SmtTerm, index: SmtTerm): Choices | undefined {
  if (list.kind === "data")
    return overCases(script, asType(list, { list: "data" }), (term) => inList(script, term, index));
  if (list.kind === "items") return inItems(script, list, index);
  if (list.kind === "constant" || list.kind === "list") {
    const items =
      list.kind === "list" ? list.items : ((list.value ?? []) as Scalar[]).map((item) => always(constant(item)));
    return items.map((value, position) => ({ when: compare(script, "=", index, constant(position)), value }));
  }
  if (list.kind !== "mapped") return undefined;
  const { make, keep } = list;
  if (make) {
    const chosen = overCases(script, list.list, (term) => inList(script, term, index));
    return chosen?.map(({ when, value }) => ({ when, value: make(value) }));
  }
  if (!keep || index.key !== "0") return undefined;
  return overCases(script, list.list, (term) => {
    if (term.kind !== "items") return undefined;
    const read = (item: RequestPlace): SmtValue => itemAt(term, item);
    return choose(term.place, `first ${list.key} ${term.key}`, (item) => keep(read(item)), read, false)?.choices;
  });
}

export function lookUp(script: RequestScript, container: SmtTerm, key: SmtTerm, type: Type): SmtValue | undefined {
  const isByName = key.kind === "text" || (key.kind === "constant" && typeof key.value === "string");
  if (isByName && container.kind === "constant") return emptyOf(type);
  const choices = !isByName
    ? inList(script, container, key)
    : container.kind === "data" && inMap(script, container, key);
  if (!choices) return undefined;
  const typed = (value: SmtValue): SmtValue =>
    mapCases(script, value, (term) => (term.kind === "data" ? asType(term, type) : always(term)));
  return choices.reduceRight(
    (otherwise, { when, value }) => either(script, when, typed(value), otherwise),
    emptyOf(type),
  );
}

export function keysOf(map: SmtTerm): SmtTerm {
  if (map.kind !== "data") return constant([]);
  return { kind: "items", key: `keys of ${map.place.name}`, place: entriesOf(map.place), item: "string" };
}

export function indicesOf(script: RequestScript, list: SmtTerm): SmtValue | undefined {
  if (list.kind === "items") return always({ ...list, key: `indices of ${list.place.name}`, item: "index" });
  if (list.kind === "constant") return always(constant([...(list.value as Scalar[]).keys()]));
  if (list.kind === "list") return always(constant([...list.items.keys()]));
  if (list.kind !== "mapped" || list.keep) return undefined;
  return overCases(script, list.list, (term) => indicesOf(script, term));
}
