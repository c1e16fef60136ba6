import { groupBy } from "../ir/maps.js";
import { canonicalName, lowerAscii } from "../ir/text.js";
import { parsePath } from "../parsed/path.js";
import type { RequestScript, Text } from "./place.js";
import { type Formula, YES } from "./script.js";
import { always, constant, expectTerm, type SmtTerm, type SmtValue, textOf, textTerm, truth } from "./terms.js";
import { oneOf, relatedTo, type TextRelation, type TextTest } from "./text/tests.js";

// A test of a string is an atom to z3. Whether some string passes a set of tests is for text/ to say.

/** A longer list is one atom, not one for each entry. */
const SHORT_LIST = 16;

export function testText(script: RequestScript, text: Text, test: TextTest): Formula {
  return script.once(`${text.key} ${test.key}`, () => {
    const formula = script.flag({ kind: "test", text, test });
    if (test.values?.length === 1) script.exclude(text.key, formula);
    const { key } = textOf(text.reading, text.attribute);
    const siblings = script.once<TestAtom[]>(`tests of ${key}`, () => []);
    siblings.push({ formula, test, lower: text.lower });
    script.beforeCheck(key, () => tieToValues(script, siblings));
    return formula;
  });
}

interface TestAtom {
  readonly formula: Formula;
  readonly test: TextTest;
  readonly lower: boolean;
}

/** A string that is known settles all its other tests. Else z3 would learn that one model at a time. */
function tieToValues(script: RequestScript, atoms: readonly TestAtom[]): void {
  const isValue = ({ test }: TestAtom): boolean => test.values?.length === 1;
  for (const [lower, values] of groupBy(atoms.filter(isValue), ({ lower }) => lower)) {
    const isKnown = script.any(values.map(({ formula }) => formula));
    for (const atom of atoms.filter((each) => (each.lower === lower ? !isValue(each) : each.lower))) {
      const passing = values.filter(({ test: { values: [value = ""] = [] } }) =>
        atom.test.accepts(atom.lower ? lowerAscii(value) : value),
      );
      const passes = script.any(passing.map(({ formula }) => formula));
      const areAllThere = atom.lower === lower && passing.length === atom.test.values?.length;
      script.implies(passes, atom.formula);
      script.implies(script.all([atom.formula, areAllThere ? YES : isKnown]), passes);
    }
  }
}

export function testTerm(script: RequestScript, term: SmtTerm, test: TextTest): Formula {
  if (term.kind === "constant") return truth(test.accepts(term.value as string));
  const { text, except } = expectTerm(term, "text");
  if (!test.values) return testText(script, text, test);
  const values = except ? test.values.filter((value) => !except.has(lowerAscii(value))) : test.values;
  if (values.length > SHORT_LIST) return testText(script, text, except ? oneOf(values) : test);
  return script.any(values.map((value) => testText(script, text, oneOf([value]))));
}

export function relate(script: RequestScript, relation: TextRelation, first: SmtTerm, second: SmtTerm): Formula {
  if (second.kind === "constant") return testTerm(script, first, relatedTo(relation, second.value as string, "left"));
  if (first.kind === "constant") return testTerm(script, second, relatedTo(relation, first.value as string, "right"));
  const texts = [expectTerm(first, "text").text, expectTerm(second, "text").text];
  if (relation === "equals") texts.sort((a, b) => (a.key < b.key ? -1 : 1));
  const [left, right] = texts as [Text, Text];
  if (left.key === right.key) return YES;
  return script.once(`${left.key} ${relation} ${right.key}`, () => {
    const formula = script.flag({ kind: "relation", relation, left, right });
    if (relation === "startsWith") orderFolders(script, formula, left, right);
    // Equal strings have equal attributes, and each stands in the other.
    const areAlike =
      left.attribute === right.attribute && left.lower === right.lower && left.reading.as === right.reading.as;
    const isPart = areAlike && (left.attribute !== "text" || left.lower) && left.attribute !== "relative";
    const equal = relation !== "equals" ? texts : isPart ? texts.map(({ reading }) => textOf(reading)) : undefined;
    if (equal) script.implies(relate(script, "equals", ...(equal.map(textTerm) as [SmtTerm, SmtTerm])), formula);
    return formula;
  });
}

/** What is within `src/lib` is within `src`, wherever those start. */
function orderFolders(script: RequestScript, formula: Formula, left: Text, { reading, attribute, lower }: Text): void {
  const { place, base } = reading;
  if (place.written === undefined || attribute !== "folder" || lower || `${place.written} ${base}`.includes(".."))
    return;
  const folder = parsePath(place.written, { cwd: "/cwd", project: "/project", home: "/home" }, base)?.folder;
  if (folder === undefined || place.written.startsWith("/") || base?.startsWith("/")) return;
  const others = script.once(`folders of ${left.key}`, () => new Map<Formula, string>());
  for (const [other, otherFolder] of others) {
    if (folder.startsWith(otherFolder)) script.implies(formula, other);
    if (otherFolder.startsWith(folder)) script.implies(other, formula);
  }
  others.set(formula, folder);
}

export function lowered(term: SmtTerm): SmtTerm {
  if (term.kind === "constant") return constant(lowerAscii(term.value as string));
  const { reading, attribute } = expectTerm(term, "text").text;
  return textTerm(textOf(reading, attribute, true));
}

export function canonical(script: RequestScript, term: SmtTerm, names: readonly string[]): SmtValue {
  if (term.kind === "constant") return always(constant(canonicalName(term.value as string, names)));
  const spellings = groupBy(names, lowerAscii);
  const cases = [...spellings].flatMap(([lower, [first, ...others]]) => {
    const exact = others.map((name) => ({ when: testTerm(script, term, oneOf([name])), term: constant(name) }));
    const isAlike = testTerm(script, lowered(term), oneOf([lower]));
    for (const { when } of exact) script.implies(when, isAlike);
    return [
      { when: script.all([isAlike, ...exact.map(({ when }) => script.not(when))]), term: constant(first) },
      ...exact,
    ];
  });
  const asSent = { ...expectTerm(term, "text"), except: new Set(spellings.keys()) };
  return [...cases, { when: script.not(script.any(cases.map(({ when }) => when))), term: asSent }];
}
