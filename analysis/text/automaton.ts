import { RE2JS } from "re2js";
import { getOrInsert } from "../../ir/maps.js";

/** A deterministic automaton on code points. Unless it is told otherwise, it starts in state 0. */
export interface Automaton<State = number> {
  step(state: State, character: string): State;
  accepts(state: State): boolean;
  /** The answer, if nothing that follows can change it. */
  settled(state: State): boolean | undefined;
  /** The code points at which its behaviour may change. */
  readonly cuts: readonly number[];
}

/** Numbers the states, which are JSON, as they are reached. */
export function tabulate<State>(behaviour: Automaton<State> & { readonly start: State }): Automaton {
  const states = [behaviour.start];
  const numbers = new Map([[JSON.stringify(behaviour.start), 0]]);
  const moves: Map<string, number>[] = [];
  return {
    step(state, character) {
      moves[state] ??= new Map();
      return getOrInsert(moves[state], character, () => {
        const reached = behaviour.step(states[state] as State, character);
        return getOrInsert(numbers, JSON.stringify(reached), () => states.push(reached) - 1);
      });
    },
    accepts: (state) => behaviour.accepts(states[state] as State),
    settled: (state) => behaviour.settled(states[state] as State),
    cuts: behaviour.cuts,
  };
}

export function cutsOf(text: Iterable<string>): number[] {
  return [...new Set(text)].flatMap((character) => [0, 1].map((step) => (character.codePointAt(0) as number) + step));
}

interface Instruction {
  readonly op: number;
  readonly out: number;
  readonly arg: number;
  readonly runes: ArrayLike<number>;
  matchRune(rune: number): boolean;
}

// The numbers of RE2's instructions and of its tests of position.
const [ALT, ALT_MATCH, EMPTY_WIDTH, FAIL, MATCH, RUNE, ANY, ANY_BUT_NEWLINE] = [1, 2, 4, 5, 6, 8, 10, 11];
const [LINE_START, LINE_END, TEXT_START, TEXT_END, BOUNDARY, NO_BOUNDARY] = [1, 2, 4, 8, 16, 32];
const FOLDS_CASE = 1;
/** No letter beyond this has another case. */
const LAST_CASED = 0x1e943;

/** A character of the same class, as far as tests of position go. Empty at either end of the text. */
function classOf(character: string): string {
  return character === "" || character === "\n" ? character : /\w/.test(character) ? "a" : " ";
}

const CLASS_CUTS = cutsOf("\n09AZ_az");

function positionBetween(before: string, after: string): number {
  const start = before === "" ? TEXT_START | LINE_START : before === "\n" ? LINE_START : 0;
  const end = after === "" ? TEXT_END | LINE_END : after === "\n" ? LINE_END : 0;
  return start | end | ((before === "a") === (after === "a") ? NO_BOUNDARY : BOUNDARY);
}

const caseForms = new Map<number, number[]>();

function cutsOfInstruction(instruction: Instruction): number[] {
  const { op, arg, runes } = instruction;
  if (op < RUNE) return [];
  if (runes.length !== 1) return Array.from(runes, (rune, index) => rune + (index % 2));
  const rune = runes[0] as number;
  if (!(arg & FOLDS_CASE)) return [rune, rune + 1];
  // Of the letters outside ASCII, only the long s and the Kelvin sign fold into it.
  if (rune < 128) return cutsOf(`${String.fromCodePoint(rune, rune ^ 32)}\u017f\u212a`);
  return getOrInsert(caseForms, rune, () => {
    const forms = [...Array(LAST_CASED + 1).keys()].filter((other) => instruction.matchRune(other));
    return cutsOf(String.fromCodePoint(rune, ...forms));
  });
}

/** The search for an RE2 pattern, run on the very program that the engines match with. */
export function regexToAutomaton(pattern: string): Automaton {
  const { inst: program, start } = RE2JS.compile(pattern).re2().prog as { inst: Instruction[]; start: number };
  const follow = (from: readonly number[], position: number): Instruction[] => {
    const reached = new Set([start, ...from]);
    const waiting: Instruction[] = [];
    for (const counter of reached) {
      const instruction = program[counter] as Instruction;
      const { op, out, arg } = instruction;
      if (op === MATCH || op >= RUNE) waiting.push(instruction);
      else if (op === ALT || op === ALT_MATCH) reached.add(out).add(arg);
      else if (op !== FAIL && (op !== EMPTY_WIDTH || (arg & ~position) === 0)) reached.add(out);
    }
    return waiting;
  };
  const isMatch = ({ op }: Instruction): boolean => op === MATCH;
  const isAnchored = follow([], ~TEXT_START).length === 0;
  return tabulate<true | readonly [before: string, counters: number[]]>({
    start: ["", []],
    step(state, character) {
      if (state === true) return true;
      const waiting = follow(state[1], positionBetween(state[0], classOf(character)));
      if (waiting.some(isMatch)) return true;
      const rune = character.codePointAt(0) as number;
      const takes = (each: Instruction): boolean =>
        each.op === ANY || (each.op === ANY_BUT_NEWLINE ? rune !== 10 : each.matchRune(rune));
      return [classOf(character), [...new Set(waiting.filter(takes).map(({ out }) => out))].sort()];
    },
    accepts: (state) => state === true || follow(state[1], positionBetween(state[0], "")).some(isMatch),
    settled: (state) => state === true || (isAnchored && state[0] !== "" && state[1].length === 0 ? false : undefined),
    cuts: [...CLASS_CUTS, ...program.flatMap(cutsOfInstruction)],
  });
}
