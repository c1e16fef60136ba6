import { compileRegex } from "../../ir/regex.js";
import { ADDRESS_TESTS, codePointLength } from "../../ir/text.js";
import { escapeRegex } from "../../parsed/glob.js";
import { type Automaton, cutsOf, regexToAutomaton, tabulate } from "./automaton.js";

export type TextRelation = "equals" | "startsWith" | "endsWith" | "contains";

/** A set of strings. */
export interface TextTest {
  readonly key: string;
  readonly accepts: (text: string) => boolean;
  readonly automaton: () => Automaton;
  /** All of them, if they are a list. */
  readonly values?: readonly string[];
  /** The least length, if that is all that is tested. */
  readonly least?: number;
  /** The automaton only resembles `accepts`, so it can find a string but prove nothing. */
  readonly approximate?: boolean;
}

function lazily<Made>(make: () => Made): () => Made {
  let made: Made | undefined;
  return () => {
    made ??= make();
    return made;
  };
}

export function matching(pattern: string, accepts?: (text: string) => boolean): TextTest {
  const compiled = lazily(() => accepts ?? compileRegex(pattern));
  return {
    key: `/${pattern}`,
    accepts: (text) => compiled()(text),
    automaton: lazily(() => regexToAutomaton(pattern)),
  };
}

export function oneOf(values: readonly string[]): TextTest {
  const members = new Set(values);
  const automaton = (): Automaton => {
    const prefixes = new Set<string>();
    for (const value of values) for (let end = 1; end <= value.length; end++) prefixes.add(value.slice(0, end));
    return tabulate<string | null>({
      start: "",
      step: (read, character) => (read !== null && prefixes.has(read + character) ? read + character : null),
      accepts: (read) => read !== null && members.has(read),
      settled: (read) => (read === null ? false : undefined),
      cuts: cutsOf(values.join("")),
    });
  };
  const key = JSON.stringify([...members].sort());
  return { key, accepts: (text) => members.has(text), automaton: lazily(automaton), values };
}

export function longerThan(most: number): TextTest {
  const automaton = (): Automaton => ({
    step: (count) => Math.min(count + 1, most + 1),
    accepts: (count) => count > most,
    settled: (count) => count > most || undefined,
    cuts: [],
  });
  return { key: `>${most}`, accepts: (text) => codePointLength(text) > most, automaton, least: most + 1 };
}

/** The strings that, on this side of the relation, make it hold with `other`. */
export function relatedTo(relation: TextRelation, other: string, side: "left" | "right"): TextTest {
  if (relation === "equals") return oneOf([other]);
  const method = relation === "contains" ? "includes" : relation;
  if (side === "left") {
    const pattern = `${relation === "startsWith" ? "^" : ""}${escapeRegex(other)}${relation === "endsWith" ? "$" : ""}`;
    return matching(pattern, (text) => text[method](other));
  }
  // The state is where in `other` the part that was read so far can end.
  const characters = [...other];
  const automaton = (): Automaton =>
    tabulate<number[]>({
      start: relation === "startsWith" ? [0] : [...characters.keys(), characters.length],
      step: (ends, character) => ends.flatMap((end) => (characters[end] === character ? end + 1 : [])),
      accepts: (ends) => (relation === "endsWith" ? ends.includes(characters.length) : ends.length > 0),
      settled: (ends) => (ends.length === 0 ? false : undefined),
      cuts: cutsOf(characters),
    });
  return { key: `${relation} of ${other}`, accepts: (text) => other[method](text), automaton: lazily(automaton) };
}

function resembling(pattern: string, name: keyof typeof ADDRESS_TESTS): TextTest {
  return { ...matching(pattern, ADDRESS_TESTS[name]), key: name, approximate: true };
}

export const ADDRESSES = {
  mayHoldLink: resembling(
    String.raw`://|//\S|\S\.[a-zA-Z]|\d\.\d{1,3}\.\d|[a-zA-Z]:[^\s\d]|\][(:]|<[a-zA-Z]|&#|\\[^\sa-zA-Z]`,
    "mayHoldLink",
  ),
  mayBeUrl: resembling(
    String.raw`^(?:[a-z]+:)?//[^\s/\\]|^(?:https?|ftp|wss?):\S|^[\w.-]+\.(?:com|org|net|test|example)(?:[/?#]|$)`,
    "mayBeUrl",
  ),
  mayBeEmail: resembling(String.raw`^[^\s@,;<>()]+@[\w.-]*\.[a-zA-Z]+$`, "mayBeEmail"),
};
