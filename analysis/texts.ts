import { groupBy } from "../ir/maps.js";
import { canonicalName, lowerAscii } from "../ir/text.js";
import { parsePath } from "../parsed/path.js";
import { always, truth } from "./cases.js";
import type { RequestScript, Text } from "./place.js";
import { type Formula, YES } from "./script.js";
import { constant, expectTerm, type SmtTerm, type SmtValue, textOf, textTerm } from "./terms.js";
import { oneOf, relatedTo, type TextRelation, type TextTest } from "./text/tests.js";

// A test of a string is an atom to z3. Whether some string passes a set of tests is for text/ to say.

/** A longer list is one atom, not one for each entry. */
const SHORT_LIST = 16;

export function testText(script: RequestScript, text: Text, test: TextTest): Formula {
  return script.once(`${text.key} ${test.key}`, () => {
    const formula = script.flag({ kind: "test", text, test });
    if (test.values?.length === 1) script.exclude(text.key, formula);
    return formula;
  });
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

const foldersByScript = new WeakMap<RequestScript, Map<string, Map<Formula, string>>>();

/** What is within `src/lib` is within `src`, wherever those start. */
function orderFolders(script: RequestScript, formula: Formula, left: Text, { reading, attribute, lower }: Text): void {
  const { place, base } = reading;
  if (place.written === undefined || attribute !== "folder" || lower || `${place.written} ${base}`.includes(".."))
    return;
  const folder = parsePath(place.written, { cwd: "/cwd", project: "/project", home: "/home" }, base)?.folder;
  if (folder === undefined || place.written.startsWith("/") || base?.startsWith("/")) return;
  const byText = foldersByScript.get(script) ?? new Map<string, Map<Formula, string>>();
  const others = byText.get(left.key) ?? new Map<Formula, string>();
  for (const [other, otherFolder] of others) {
    if (folder.startsWith(otherFolder)) script.implies(formula, other);
    if (otherFolder.startsWith(folder)) script.implies(other, formula);
  }
  foldersByScript.set(script, byText.set(left.key, others.set(formula, folder)));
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
