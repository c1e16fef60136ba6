import { lowerAscii } from "../../ir/text.js";
import { parsePath } from "../../parsed/path.js";
import { type Automaton, cutsOf, tabulate } from "./automaton.js";

/** Reads a normal form and writes one attribute of it, so that tests of different attributes meet on one string. */
export interface TextView {
  /** From the state `""`. Once the state is `DONE`, nothing more is written. */
  step(state: string, character: string): readonly [state: string, written: string];
  end?(state: string): string;
  readonly cuts?: readonly number[];
}

const DONE = "done";
const MARK_CUTS = cutsOf("@:/?#[]");
const LETTER_CUTS = cutsOf("ABCDEFGHIJKLMNOPQRSTUVWXYZ");

/** The part of `scheme://host:port/path?query` in which a character lies. */
function nextPart(part: string, character: string): string {
  if (part === "") return character === ":" ? "colon" : "";
  if (part === DONE || character === "?" || character === "#") return DONE;
  if (part === "colon") return character === "/" ? "slash" : "path";
  if (part === "slash") return character === "/" ? "slashes" : "path";
  if (part === "path" || character === "/") return "path";
  if (part === "bracket") return character === "]" ? "host" : "bracket";
  if (part === "port" || character === ":") return "port";
  return character === "[" ? "bracket" : "host";
}

const VIEWS: Readonly<Record<string, TextView>> = {
  text: { step: (state, character) => [state, character] },
  domain: { step: (state, character) => (state ? [state, character] : [character === "@" ? "@" : "", ""]) },
  scheme: { step: (state, character) => (state || character === ":" ? [DONE, ""] : ["", character]) },
  host: {
    step(part, character) {
      const next = nextPart(part, character);
      return [next === "path" || next === "port" ? DONE : next, next === "host" || next === "bracket" ? character : ""];
    },
  },
  path: {
    step(part, character) {
      const next = nextPart(part, character);
      return [next, (part === "slash" && next !== "slashes" ? "/" : "") + (next === "path" ? character : "")];
    },
    end: (part) => (part === "slash" ? "/" : ""),
  },
  folder: {
    step: (_, character) => [character === "/" ? "/" : "name", character],
    end: (state) => (state === "/" ? "" : "/"),
  },
};

/** Holds the path back for as long as it follows `start`. */
function relativeTo(start: string): TextView {
  const folder = start === "/" ? start : `${start}/`;
  const relative = (path: string): string => parsePath(path, undefined, start)?.relative ?? "";
  return {
    step(held, character) {
      if (held === "left") return [held, character];
      if (folder.startsWith(held + character)) return [held + character, ""];
      const shared = held.lastIndexOf("/") + 1;
      const climb = "../".repeat(folder.slice(shared).split("/").length - 1);
      return ["left", climb + held.slice(shared) + character];
    },
    end: (held) => (held === "left" ? "" : relative(held)),
    cuts: cutsOf(start),
  };
}

/** `start` is the folder that a path's `relative` is taken from, if one is known. */
export function viewOf(attribute: string, lower: boolean, start: string | undefined): TextView {
  const view = attribute === "relative" && start ? relativeTo(start) : ((VIEWS[attribute] ?? VIEWS.text) as TextView);
  if (!lower) return view;
  return {
    step(state, character) {
      const [next, written] = view.step(state, character);
      return [next, lowerAscii(written)];
    },
    end: (state) => lowerAscii(view.end?.(state) ?? ""),
    cuts: [...LETTER_CUTS, ...(view.cuts ?? [])],
  };
}

export function applyView(view: TextView, text: string): string {
  if (view === VIEWS.text) return text;
  let [state, output] = ["", ""];
  for (const character of text) {
    const [next, written] = view.step(state, character);
    [state, output] = [next, output + written];
  }
  return output + (view.end?.(state) ?? "");
}

/** Accepts the strings whose view `inner` accepts. */
export function through(view: TextView, inner: Automaton): Automaton {
  if (view === VIEWS.text) return inner;
  const feed = (state: number, text: string): number => [...text].reduce((at, each) => inner.step(at, each), state);
  return tabulate<readonly [string, number]>({
    start: ["", 0],
    step([state, at], character) {
      const [next, written] = view.step(state, character);
      return [next, feed(at, written)];
    },
    accepts: ([state, at]) => inner.accepts(feed(at, view.end?.(state) ?? "")),
    settled: ([state, at]) => (state === DONE ? inner.accepts(at) : inner.settled(at)),
    cuts: [...inner.cuts, ...MARK_CUTS, ...(view.cuts ?? [])],
  });
}
