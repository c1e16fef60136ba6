import type { Scalar } from "../ir/expression.js";
import { asType, someString } from "./data.js";
import { calculateCases, compare, compareCases, countTerm } from "./numbers.js";
import type { RequestPlace, RequestScript, Slot } from "./place.js";
import { type Formula, YES } from "./script.js";
import {
  always,
  constant,
  dataAt,
  either,
  expectTerm,
  inSomeCase,
  keyOf,
  mapCases,
  type SmtTerm,
  type SmtValue,
  type TermOf,
  truth,
} from "./terms.js";
import { oneOf } from "./text/tests.js";
import { relate, testTerm } from "./texts.js";
import { addUp, anyTotal, type Measure } from "./totals.js";

export function truthOf(term: SmtTerm): Formula {
  return term.kind === "constant" ? truth(term.value === true) : expectTerm(term, "truth").formula;
}

export function areEqual(script: RequestScript, left: SmtTerm, right: SmtTerm): Formula {
  if (left.kind === "constant" && right.kind === "constant") return truth(left.value === right.value);
  const { kind } = left.kind === "constant" ? right : left;
  if (kind === "number") return compare(script, "=", left, right);
  if (kind === "text") return relate(script, "equals", left, right);
  const sides = [truthOf(left), truthOf(right)];
  return script.any([script.all(sides), script.not(script.any(sides))]);
}

/** `key` tells this `body` from any other. */
export function someItem(
  script: RequestScript,
  list: SmtTerm,
  key: string,
  body: (item: SmtValue) => Formula,
): Formula {
  switch (list.kind) {
    case "constant":
      return script.any((list.value as Scalar[]).map((item) => body(always(constant(item)))));
    case "list":
      return script.any(list.items.map(body));
    case "concat":
      return script.any(
        list.lists.map((part) => inSomeCase(script, part, (term) => someItem(script, term, key, body))),
      );
    case "mapped": {
      const meets = (item: SmtValue): Formula =>
        script.all([list.keep?.(item) ?? YES, body(list.make?.(item) ?? item)]);
      return inSomeCase(script, list.list, (term) => someItem(script, term, `${list.key} ${key}`, meets));
    }
    case "strings":
      return someString(list.place, list.withKeys, key, body);
    default: {
      const items = expectTerm(list, "items");
      return items.place.some(`${list.key} ${key}`, (slot) => body(itemAt(items, slot)));
    }
  }
}

export function itemAt({ place, shape, item }: TermOf<"items">, slot: RequestPlace): SmtValue {
  return item === "index" ? always(indexOf(place, slot)) : asType(dataAt(slot, shape), item);
}

/** Where in the list a slot's item stands. */
export function indexOf(list: RequestPlace, item: RequestPlace): SmtTerm {
  const { script, slots } = list;
  const index = script.numberOnce(`index of ${item.name}`, "Int", (name) => {
    const own = slots.find(({ place }) => place === item) as Slot;
    script.assert(`(=> ${own.present.smt} (< (- 1) ${name} ${list.number("size")}))`);
    for (const { present, place } of slots) {
      const other = place.numbers.get("index");
      if (other) script.assert(`(=> (and ${own.present.smt} ${present.smt}) (distinct ${name} ${other}))`);
    }
    item.numbers.set("index", name);
  });
  return countTerm(index, { sizes: [list] });
}

export function includes(script: RequestScript, list: SmtTerm, item: SmtTerm): Formula {
  if (list.kind === "constant" && item.kind === "text") return testTerm(script, item, oneOf(list.value as string[]));
  if (list.kind === "constant" && item.kind === "constant")
    return truth((list.value as Scalar[]).includes(item.value as Scalar));
  return someItem(script, list, `is ${item.key}`, (member) =>
    inSomeCase(script, member, (term) => areEqual(script, term, item)),
  );
}

export function sizeOf(script: RequestScript, list: SmtTerm): SmtValue {
  if (list.kind === "mapped" && !list.keep) return mapCases(script, list.list, (term) => sizeOf(script, term));
  switch (list.kind) {
    case "constant":
      return always(constant((list.value as Scalar[]).length));
    case "list":
      return always(constant(list.items.length));
    case "concat": {
      const sizes = list.lists.map((part) => mapCases(script, part, (term) => sizeOf(script, term)));
      return sizes.reduce((sum, size) => calculateCases(script, "add", sum, size));
    }
    case "items":
      return always(countTerm(list.place.number("size"), { sizes: [list.place] }));
    default: {
      const any = someItem(script, list, "any", () => YES);
      const count = totalOf(script, list, "count", "", () => always(constant(1)));
      const isPositive = compareCases(script, "<", always(constant(0)), count);
      script.assert(`(= ${any.smt} ${isPositive.smt})`);
      return either(script, any, count, always(constant(0)));
    }
  }
}

/** What `weigh` gives for each item, added up. Only for a list of the request is that tied to its items. */
export function totalOf(
  script: RequestScript,
  list: SmtTerm,
  measure: Measure,
  key: string,
  weigh: (item: SmtValue) => SmtValue,
): SmtValue {
  const ownKey = `${list.key} ${key}`;
  if (list.kind === "items") return always(addUp(list.place, measure, ownKey, (slot) => weigh(itemAt(list, slot))));
  if (list.kind !== "mapped") return always(anyTotal(script, measure, ownKey));
  const weighKept = (item: SmtValue): SmtValue =>
    either(script, list.keep?.(item) ?? YES, weigh(list.make?.(item) ?? item), always(constant(0)));
  return mapCases(script, list.list, (term) => totalOf(script, term, measure, ownKey, weighKept));
}

/** Slots have no order, so this is an atom that implies equal sizes and members. */
export function areSameList(script: RequestScript, first: SmtTerm, second: SmtTerm): Formula {
  if (first.key === second.key) return YES;
  const [left, right] = second.kind === "items" ? [second, first] : [first, second];
  if (left.kind === "constant" && right.kind === "constant") return truth(false);
  return script.once(`same ${[left.key, right.key].sort().join(" ")}`, () => {
    const like = right.kind === "constant" ? (right.value as Scalar[]) : right.kind === "items" && right.place;
    const formula = script.flag(
      left.kind === "items" && like ? { kind: "sameList", place: left.place, like } : undefined,
    );
    const sizes = [sizeOf(script, left), sizeOf(script, right)] as const;
    const within = (part: SmtTerm, whole: SmtTerm): Formula =>
      script.not(
        someItem(script, part, `outside ${whole.key}`, (item) =>
          script.not(inSomeCase(script, item, (term) => includes(script, whole, term))),
        ),
      );
    const areAlike = script.all([compareCases(script, "=", ...sizes), within(left, right), within(right, left)]);
    const isShort = compareCases(script, "<", sizes[0], always(constant(2)));
    return script.all([areAlike, script.any([isShort, formula])]);
  });
}

export function reaches(script: RequestScript, edges: SmtTerm, start: SmtTerm, to: string): Formula {
  if (edges.kind === "constant") return truth(false);
  const { place } = expectTerm(edges, "items");
  const from = start.kind === "constant" ? (start.value as string) : expectTerm(start, "text").text;
  const key = `${place.name} reaches ${start.key} ${JSON.stringify(to)}`;
  return script.all([place.is("list"), script.once(key, () => script.flag({ kind: "reaches", place, from, to }))]);
}

export function listTerm(kind: "list" | "concat", parts: readonly SmtValue[]): SmtTerm {
  const key = `${kind}(${parts.map(keyOf).join(" ")})`;
  return kind === "list" ? { kind, key, items: parts } : { kind, key, lists: parts };
}
