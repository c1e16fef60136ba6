import { doubleToSmt } from "./doubles.js";
import { asNumber, countTerm, numberTerm } from "./numbers.js";
import { type Ingredients, type ListTotal, MAX_SLOTS, type RequestPlace, type RequestScript } from "./place.js";
import { type Formula, type Model, YES } from "./script.js";
import type { SmtTerm, SmtValue } from "./terms.js";

// A count or a sum over a list is known exactly while the list has no more items than slots.

export type Measure = "count" | "sum";

/** `sum` reads each item as its shortest decimal and rounds once: less than this share of the items' magnitude. */
const SUM_ERROR = doubleToSmt(2 ** -51);

function totalTerm(smt: string, measure: Measure, of: Ingredients): SmtTerm {
  return measure === "count" ? countTerm(smt, of) : numberTerm(smt, { ...of, reals: [smt] });
}

function declare(script: RequestScript, measure: Measure, key: string, then?: (smt: string) => void): string {
  return script.numberOnce(`${measure} ${key}`, measure === "count" ? "Int" : "Real", (smt) => {
    script.assert(measure === "count" ? `(<= 0 ${smt})` : `(=> ${script.whole.smt} (is_int ${smt}))`);
    then?.(smt);
  });
}

export function anyTotal(script: RequestScript, measure: Measure, key: string): SmtTerm {
  return totalTerm(declare(script, measure, key), measure, {});
}

/** For a count, `weigh` gives 0 or 1. */
export function addUp(
  place: RequestPlace,
  measure: Measure,
  key: string,
  weigh: (item: RequestPlace) => SmtValue,
): SmtTerm {
  const { script } = place;
  const totalOf = (smt: string): ListTotal => script.once(`total ${smt}`, () => ({ smt, place, parts: [] }));
  const smt = declare(script, measure, key, (name) => {
    const [size, weights] = [place.number("size"), [] as string[]];
    const tie = (slots: number): void => {
      const known = weights.slice(0, slots);
      const sum = `(+ 0.0 0.0 ${known.join(" ")})`;
      if (measure === "count") {
        script.assert(
          `(=> (<= ${slots} ${size}) (<= ${sum} (to_real ${name}) (+ ${sum} (to_real (- ${size} ${slots})))))`,
        );
        return;
      }
      const error = `(* ${SUM_ERROR} (+ 0.0 0.0 ${slots > 1 ? known.map((each) => `(abs ${each})`).join(" ") : ""}))`;
      script.assert(`(=> (= ${slots} ${size}) (<= (- ${sum} ${error}) ${name} (+ ${sum} ${error})))`);
      script.assert(`(=> (and (= ${slots} ${size}) ${script.unrounded.smt}) (= ${name} ${sum}))`);
    };
    tie(0);
    place.forEachSlot((slot) => {
      const position = place.slots.indexOf(slot);
      // Weighing one item may add further slots, which are then weighed first.
      weights[position] = script.number("Real");
      const cases = weigh(slot.place).map(({ when, term }) => ({ when, ...asNumber(term) }));
      for (const { when, smt: weight } of cases) script.assert(`(=> ${when.smt} (= ${weights[position]} ${weight}))`);
      totalOf(name).parts[position] = cases;
      if (Object.keys(weights).length === weights.length) tie(position + 1);
    });
  });
  return totalTerm(smt, measure, { sizes: [place], totals: [totalOf(smt)] });
}

/** Gives lists the slots that the model's sizes call for. Yields `YES` for that, or a bound to try on a longer list. */
export function refineSizes(script: RequestScript, model: Model, lists: readonly RequestPlace[]): Formula[] {
  return [...new Set(lists)].flatMap((place) => {
    const size = place.number("size");
    const wanted = model.double(size);
    if (wanted <= place.slots.length) return [];
    if (wanted > MAX_SLOTS)
      return script.arithmetic(`(<= ${size} ${MAX_SLOTS})`, { kind: "arithmetic", of: { sizes: [place] } });
    while (place.slots.length < wanted) place.addSlot();
    return YES;
  });
}
