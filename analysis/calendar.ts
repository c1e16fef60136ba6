import { type CalendarPart, calendarPart } from "../parsed/time.js";
import { doubleToSmt } from "./doubles.js";
import { asNumber, countTerm, mix } from "./numbers.js";
import type { Dial, Ingredients, RequestScript } from "./place.js";
import type { Formula, Model } from "./script.js";
import { constant, type SmtTerm } from "./terms.js";

// A proof rests only on each part's range. To find a witness, z3 is told what the clocks show after a time that it tried.

const DAY = 24 * 3600;
const PARTS: Readonly<Record<CalendarPart, readonly [least: number, greatest: number, step: number]>> = {
  minutes: [0, 59, 30],
  hours: [0, 23, 900],
  dayOfWeek: [0, 6, DAY / 2],
  date: [1, 31, DAY / 2],
  month: [0, 11, 14 * DAY],
  fullYear: [-300_000, 300_000, 180 * DAY],
};
const STEPS_TOLD = 800;

export function readDial(script: RequestScript, time: SmtTerm, zone: string, part: CalendarPart): SmtTerm {
  const show = (seconds: number): number => calendarPart(seconds, zone, part);
  if (time.kind === "constant") return constant(show(time.value as number));
  const [least, greatest, step] = PARTS[part];
  const { smt: seconds, of } = asNumber(time);
  const smt = script.numberOnce(`${part} in ${zone} at ${seconds}`, "Int", (name) =>
    script.assert(`(<= ${doubleToSmt(least)} (to_real ${name}) ${doubleToSmt(greatest)})`),
  );
  return countTerm(smt, mix(of, { dials: [{ smt, time: seconds, show, step }] }));
}

/** The seconds at which each value begins to be shown, from `start` on. */
function changesOf({ show, step }: Dial, start: number): number[] {
  const changes = [start];
  for (let at = start; at < start + STEPS_TOLD * step; at += step) {
    if (show(at) === show(at + step)) continue;
    let [before, after] = [at, at + step];
    while (after - before > 1) {
      const middle = Math.floor((before + after) / 2);
      if (show(middle) === show(at)) before = middle;
      else after = middle;
    }
    changes.push(after);
  }
  return changes;
}

/** For each dial that the model misreads, a guess: the time is one of those that follow, and is read rightly. */
export function refineDials(script: RequestScript, model: Model, used: readonly Ingredients[]): Formula[] {
  return mix(...used).dials.flatMap((dial) => {
    const { smt, time, show } = dial;
    if (show(model.double(time)) === model.double(smt)) return [];
    const changes = changesOf(dial, Math.floor(model.double(time)));
    const spans = changes.slice(1).map((end, index) => {
      const [from, to, shown] = [changes[index] as number, end, show(end - 1)].map(doubleToSmt);
      return `(and (<= ${from} ${time}) (< ${time} ${to}) (= (to_real ${smt}) ${shown}))`;
    });
    const guess = script.flag();
    script.assert(`(=> ${guess.smt} (or false ${spans.join(" ")}))`);
    return guess;
  });
}
