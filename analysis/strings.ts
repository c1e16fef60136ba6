import { member } from "../ir/data.js";
import { PARSERS } from "../ir/parsers.js";
import { lowerAscii } from "../ir/text.js";
import { PROJECT_BASE, parsePath } from "../parsed/path.js";
import { type Wants, wantsOf } from "./constraints.js";
import type { Implicant } from "./implicant.js";
import type { RequestPlace, RequestString, Text } from "./place.js";
import type { Formula } from "./script.js";
import { FORMS, type Form } from "./text/forms.js";
import { type Constraint, type Setting, solveText } from "./text/solve.js";
import { relatedTo } from "./text/tests.js";

/** Atoms whose values no string was found for. With `proven`, none exists. */
export interface Conflict {
  readonly atoms: readonly Formula[];
  readonly proven: boolean;
}

const FOLDERS = { cwd: "/work", project: "/work", home: "/home/user" } as const;
/** Tried where a string must parse in one way and not in another. */
const STOCK = ["x", "\\", "", "a@example.com", "https://example.com/", "/a", "~/a"];

/** Picks the strings of an implicant, one place after another. */
export class Strings {
  readonly conflicts: Conflict[] = [];
  readonly sent = new Map<RequestPlace, string>();
  readonly #folders: Record<string, string | undefined> = {};

  constructor(
    readonly implicant: Implicant,
    request: RequestPlace,
    readonly deadline: number,
    /** The working folder and the project are built around the paths, in place of the reverse. */
    followsPaths = false,
  ) {
    const wants = wantsOf(implicant);
    const context = request.fields.get("context");
    const folders = new Map<RequestPlace | undefined, keyof typeof FOLDERS>();
    for (const name of ["cwd", "home", "project"] as const) folders.set(context?.fields.get(name), name);
    // A string comes after those that it is built around, and the session's answers echo the arguments.
    const rank = (place: RequestPlace): number => {
      if (folders.has(place)) return followsPaths && folders.get(place) !== "home" ? 4 : 0;
      if (place.written !== undefined) return 1;
      const relations = [...(wants.get(place)?.values() ?? [])].flatMap((each) => each.relations);
      if (relations.some(([, { relation, right }]) => relation !== "equals" && right.reading.place === place)) return 2;
      return liesIn(place, request.fields.get("sessionFacts")) ? 5 : liesIn(place, context) ? 4 : 3;
    };
    const picked = new Set<RequestPlace>();
    const settle = (place: RequestPlace): void => {
      if (picked.has(place)) return;
      picked.add(place);
      const [folder, readings] = [folders.get(place), [...(wants.get(place)?.values() ?? [])]];
      const text = this.#pick(place, readings, folder && FOLDERS[folder]);
      if (text !== undefined) this.sent.set(place, text);
      if (folder) this.#folders[folder] = text;
      if (rank(place) < 2) return;
      // Those that must equal it have no choice left, and the others must know of them.
      for (const [atom, { relation, left, right }] of readings.flatMap(({ relations }) => relations)) {
        if (relation === "equals" && implicant.model.holds(atom))
          for (const { reading } of [left, right]) settle(reading.place);
      }
    };
    for (const place of [...wants.keys()].sort((a, b) => rank(a) - rank(b))) settle(place);
  }

  /** Undefined until its place has a string. */
  valueOf({ reading, attribute, lower }: Omit<Text, "key">, sent = this.sent.get(reading.place)): string | undefined {
    if (sent === undefined) return undefined;
    const value = (member(this.#parse(reading, sent), attribute) as string | undefined) ?? "";
    return lower ? lowerAscii(value) : value;
  }

  #parse({ as, base }: RequestString, sent: string): object | null {
    return as ? PARSERS[as](sent, this.#folders, base) : { text: sent };
  }

  #pick(place: RequestPlace, readings: readonly Wants[], example: string | undefined): string | undefined {
    const { model } = this.implicant;
    const mustFail = ({ parses }: Wants): boolean => parses !== undefined && !model.holds(parses);
    const all = readings.map((wants) => ({
      ...wants,
      constraints: [...wants.constraints, ...this.#fromRelations(wants)],
    }));
    const candidates: string[] = [];
    for (const { reading, constraints } of all.filter((wants) => !mustFail(wants))) {
      const text = this.#solve(reading, constraints, example);
      if (text === undefined) return undefined;
      candidates.push(text);
      if (reading.as === "path")
        candidates.push(this.valueOf({ reading, attribute: "relative", lower: false }, text) ?? "");
    }
    const parsed = all.find((wants) => wants.reading.as && !mustFail(wants));
    if (parsed && all.length > 1) {
      // The normal form is itself a string that may be sent.
      const merged = all.flatMap(({ reading, constraints }) =>
        reading.as && reading !== parsed.reading ? [] : constraints,
      );
      const solution = solveText(merged, this.#setting(parsed.reading, example));
      if (solution && "text" in solution) candidates.unshift(solution.text);
    }
    const fits = (sent: string): boolean =>
      all.every(
        (wants) =>
          (!wants.parses || (this.#parse(wants.reading, sent) === null) === mustFail(wants)) &&
          wants.constraints.every(
            (each) => each.test.accepts(this.valueOf({ ...each, reading: wants.reading }, sent) ?? "") === each.holds,
          ),
      );
    const spoilt = candidates.map((text) => `${text}\\`);
    const listed = all
      .find(({ reading }) => !reading.as)
      ?.constraints.find(({ holds, lower, test }) => holds && !lower && test.values)?.test.values;
    const found = (
      place.written === undefined ? (listed ?? [...candidates, ...spoilt, ...STOCK]) : [place.written]
    ).find(fits);
    if (found !== undefined) return found;
    const atoms = all.flatMap(({ parses, constraints }) =>
      [parses ?? [], ...constraints.map(({ reasons }) => reasons)].flat(),
    );
    // Each string that it may be was tried. Only a path depends on what was picked for the context.
    const isSettled = ({ reading, constraints }: Wants): boolean =>
      constraints.every(({ exact }) => exact) && (reading.as !== "path" || listed?.join("") === "");
    this.conflicts.push({ atoms, proven: listed !== undefined && all.every(isSettled) });
    return place.written;
  }

  #setting({ as, base }: RequestString, example: string | undefined): Setting {
    const form: Form = FORMS[as ?? "string"];
    const start = as === "path" ? parsePath(".", this.#folders, base ?? PROJECT_BASE)?.text : undefined;
    return { form: example ? { ...form, example } : form, start, deadline: this.deadline };
  }

  #solve(reading: RequestString, constraints: readonly Constraint[], example: string | undefined): string | undefined {
    const setting = this.#setting(reading, example);
    const solution = solveText(constraints, setting);
    if (solution && "text" in solution) return solution.text;
    const conflict = solution?.conflict ?? constraints;
    let proven = solution !== undefined && conflict.every(({ exact }) => exact);
    if (proven && !reading.base?.startsWith("/") && conflict.some(({ attribute }) => attribute === "relative")) {
      // The start was picked, so only what holds of any string is known.
      const alone = conflict.flatMap((each) => (each.attribute === "relative" ? { ...each, attribute: "text" } : []));
      proven = "conflict" in (solveText(alone, { ...setting, form: FORMS.relative }) ?? {});
    }
    this.conflicts.push({ atoms: conflict.flatMap(({ reasons }) => reasons), proven });
    return undefined;
  }

  /** Once the other side has its string, a relation is a plain test. */
  #fromRelations({ reading, relations }: Wants): Constraint[] {
    return relations.flatMap(([atom, { relation, left, right }]) => {
      const [own, other] = left.reading.key === reading.key ? [left, right] : [right, left];
      const value = this.valueOf(other);
      if (value === undefined) return [];
      const test = relatedTo(relation, value, own === left ? "left" : "right");
      const holds = this.implicant.model.holds(atom);
      return { attribute: own.attribute, lower: own.lower, test, holds, reasons: [atom], exact: false };
    });
  }
}

function liesIn(place: RequestPlace | undefined, outer: RequestPlace | undefined): boolean {
  return place !== undefined && (place === outer || liesIn(place.parent, outer));
}
