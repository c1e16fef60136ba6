import type { Automaton } from "./automaton.js";

export interface AutomatonDemand {
  readonly automaton: Automaton;
  readonly holds: boolean;
}

const MAX_STATES = 200_000;
const READABLE = "abcdefghijklmnopqrstuvwxyz0123456789-_./ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const ASCII = Array.from({ length: 128 }, (_, index) => String.fromCharCode((index + 32) % 128));

/** One character from each range that the automata can tell apart, the most readable first. */
function alphabetOf(demands: readonly AutomatonDemand[]): string[] {
  const cuts = new Set([0, 0xe000, ...demands.flatMap(({ automaton }) => automaton.cuts)]);
  const ranges = new Map<number, string>();
  for (const character of [...READABLE, ...ASCII, "é"]) {
    let start = character.codePointAt(0) as number;
    while (!cuts.has(start)) start--;
    if (!ranges.has(start)) ranges.set(start, character);
  }
  const others = [...cuts].filter((cut) => !ranges.has(cut) && cut <= 0x10ffff && (cut < 0xd800 || cut > 0xdfff));
  return [...ranges.values(), ...others.map((cut) => String.fromCodePoint(cut))];
}

/** A shortest string that meets all demands. Null if there is none, and undefined if the search was cut short. */
export function shortestText(demands: readonly AutomatonDemand[], deadline: number): string | null | undefined {
  const alphabet = alphabetOf(demands);
  const isMet = (states: readonly number[]): boolean =>
    demands.every(({ automaton, holds }, index) => automaton.accepts(states[index] as number) === holds);
  const step = (states: readonly number[], character: string): number[] | undefined => {
    const next: number[] = [];
    for (const { automaton, holds } of demands) {
      const state = automaton.step(states[next.length] as number, character);
      if (automaton.settled(state) === !holds) return undefined;
      next.push(state);
    }
    return next;
  };
  const queue = [{ text: "", states: demands.map(() => 0) }];
  const seen = new Set([queue[0]?.states.join()]);
  if (isMet(queue[0]?.states ?? [])) return "";
  for (const { text, states } of queue) {
    if (seen.size > MAX_STATES || performance.now() > deadline) return undefined;
    for (const character of alphabet) {
      const next = step(states, character);
      const key = next?.join();
      if (!next || seen.has(key)) continue;
      if (isMet(next)) return text + character;
      seen.add(key);
      queue.push({ text: text + character, states: next });
    }
  }
  return null;
}
