// Most patterns in manifests are formats such as `^[A-Z]{2}-\d+$`. JavaScript's own engine gives those the meaning that
// RE2 does, in linear time, so a module that has no others goes without the regex engine.

const PLAIN = String.raw`[\w /:@=,#%;]|\\[dw]|\\[.+*?$/()|-]`;
const CLASS = String.raw`\[(?:[a-z]-[a-z]|[A-Z]-[A-Z]|\d-\d|[.+]|${PLAIN})+-?\]`;
const COUNT = String.raw`(?:0|[1-9]\d{0,2})`;
const STEP = new RegExp(String.raw`(${CLASS}|${PLAIN}|-)([*+?]|\{${COUNT}(?:,${COUNT}?)?\})?`, "gy");
const ANCHORED = /^\^(?:\(\?:(.*)\)|(.*?))\$?$/;

const MOST_STEPS = 64;
const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));

/** One set of ASCII characters, and how often it stands. */
interface Step {
  readonly set: RegExp;
  readonly isOptional: boolean;
  readonly isFixed: boolean;
}

function stepsOf(pattern: string): Step[] | undefined {
  const [whole, grouped, bare] = ANCHORED.exec(pattern) ?? [];
  const body = grouped ?? bare ?? "";
  const matches = [...body.matchAll(STEP)];
  if (!whole || matches.length > MOST_STEPS || matches.map(([text]) => text).join("") !== body) return undefined;
  return matches.map(([, set = "", count = ""]) => ({
    set: new RegExp(set),
    isOptional: /^(?:[*?]|\{0)/.test(count),
    isFixed: /^(?:\{\d+\})?$/.test(count),
  }));
}

/** Whether nothing that can come next could take a character that the step gives back. Then backtracking fails at once. */
function isUnambiguous(step: Step, index: number, steps: readonly Step[]): boolean {
  if (step.isFixed) return true;
  for (const next of steps.slice(index + 1)) {
    if (ASCII.some((character) => step.set.test(character) && next.set.test(character))) return false;
    if (!next.isOptional) break;
  }
  return true;
}

/** Whether `RegExp` can stand in for RE2 on this pattern, which RE2 has accepted. */
export function isNativeRegex(pattern: string): boolean {
  return stepsOf(pattern)?.every(isUnambiguous) ?? false;
}
