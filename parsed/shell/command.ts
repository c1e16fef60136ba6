import type { Assignment, Command, Redirection } from "unbash";
import type { RedirectTarget, ShellFrame } from "./analysis.js";
import { assignmentField, type Field, flatMap, guessed, isKnown, join, known, sourcesOf } from "./field.js";
import { invoke } from "./invoke.js";
import { locate } from "./locate.js";
import { isAmong } from "./options.js";
import { addRecord } from "./record.js";
import { assign, type Ending, outcome } from "./state.js";
import { storedIn } from "./stored.js";
import { expandParts, expandValue, expandWord } from "./words.js";

const NOT_FILES = "/dev/null /dev/stdin /dev/stdout /dev/stderr";
const NAME_TAKERS = "let declare typeset local export readonly unset read printf test [";

/** Text such as `a[$(…)]` is run once bash takes it for a number or for the name of a variable. */
function checkSubscripts(fields: readonly Field[], { analysis }: ShellFrame): void {
  if (fields.some((field) => isKnown(field) && /\w\[[^[\]]*(?:\$\(|`)/.test(field.text))) analysis.opaque = true;
}

function hereText(redirect: Exclude<Redirection, { type: "Redirect" }>, frame: ShellFrame): Field {
  if (redirect.type === "HereString") return redirect.target ? expandValue(redirect.target, frame) : known("");
  const { parts, text } = redirect.body;
  if (parts) return expandParts(parts, frame);
  return known(redirect.delimiter?.quoted ? text : text.replace(/\\([$`\\])|\\\n/g, "$1"));
}

/** The frame of a command that has these redirects. */
export function redirected(redirects: readonly Redirection[], frame: ShellFrame): ShellFrame {
  if (redirects.length === 0) return frame;
  const { state, analysis } = frame;
  const targets: RedirectTarget[] = [...frame.targets];
  let { input } = frame;
  for (const redirect of redirects) {
    // Input on another descriptor adds to the sources, but is not what the command reads first.
    const feed = (sources: Field["sources"], content: Field[] | null): void => {
      const isStandard = !redirect.descriptor;
      input = {
        sources: sourcesOf([{ sources, content }, ...(input && !isStandard ? [input] : [])]),
        content: isStandard ? content : null,
      };
      analysis.spend(input.sources.length);
    };
    if (redirect.type !== "Redirect") {
      const text = hereText(redirect, frame);
      feed(text.sources, [text]);
      continue;
    }
    for (const file of redirect.target ? expandWord(redirect.target, frame) : []) {
      const copiesDescriptor = redirect.operator.endsWith("&") && /^(?:\d+-?|-)$/.test(file.text);
      if (isKnown(file) && (copiesDescriptor || isAmong(file.text, NOT_FILES))) continue;
      targets.push({ file, written: redirect.operator.includes(">"), state });
      if (redirect.operator.startsWith("<"))
        feed(sourcesOf([file, ...storedIn(locate(file, state, analysis), analysis)]), null);
    }
  }
  return { ...frame, targets, input };
}

function assignedValue({ name, value, index, append }: Assignment, frame: ShellFrame): Field[] {
  if (index) frame.analysis.walker.walkInside(index, frame);
  const fields =
    value.type === "Word" ? [expandValue(value, frame)] : value.elements.flatMap((word) => expandWord(word, frame));
  if (!append && !index) return fields;
  const earlier = frame.state.variables.get(name);
  const all = [...(earlier ?? []), ...fields];
  for (const field of all) frame.analysis.spend(8 + field.text.length);
  const result = value.type === "Word" && !index ? [join(all, "")] : all;
  return earlier && !index ? result : result.map(guessed);
}

export function walkCommand(command: Command, outer: ShellFrame): Ending {
  const words = flatMap(command.name ? [command.name, ...command.args] : command.args, (word) => {
    if (word.type === "Word") return expandWord(word, outer);
    const field = assignmentField(word.name, assignedValue(word, outer));
    const isPlain = word.value.type === "Word" && !/(?<!\$)\{/.test(word.text);
    return [isPlain ? field : guessed(field)];
  });
  if (isAmong(words[0]?.text ?? "", NAME_TAKERS)) checkSubscripts(words, outer);
  const env = [...outer.env];
  let { state } = outer;
  for (const item of command.prefix) {
    if (item.type !== "Assignment") continue;
    const value = assignedValue(item, { ...outer, state });
    outer.analysis.spend(state.variables.size);
    checkSubscripts(value, outer);
    env.push(assignmentField(item.name, value));
    state = assign(state, item.name, value);
  }
  const frame = redirected(command.redirects, outer);
  const assigning = env.length > outer.env.length ? { ...frame, env } : frame;
  if (words.length > 0) return invoke(words, assigning);
  addRecord([], assigning);
  return outcome(state);
}
