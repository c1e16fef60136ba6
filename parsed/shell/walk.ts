import { type AndOr, type Case, forEachChild, type If, type Pipeline, type Statement, type SyntaxNode } from "unbash";
import type { FeederRecord } from "../records.js";
import { deeper, inState, PARSING_WEIGHT, type ShellFrame } from "./analysis.js";
import { redirected, walkCommand } from "./command.js";
import { known, unknown } from "./field.js";
import { repeat, walkFor } from "./loops.js";
import { addRecord } from "./record.js";
import { after, doubt, ENVIRONMENT_NAME, type Ending, merge, outcome, type ShellState } from "./state.js";
import { expandParts } from "./words.js";

function walkList(statements: readonly Statement[], frame: ShellFrame): Ending {
  let last = outcome(frame.state);
  for (const { command, background } of statements) {
    const state = after(last);
    const result = walk(command, inState(frame, state));
    last = background ? outcome(state) : result;
  }
  return statements.length === 1 ? last : { ...last, output: null };
}

function walkAndOr({ commands, operators }: AndOr, frame: ShellFrame): Ending {
  return commands.reduce((before: Ending, command, index) => {
    const isAnd = operators[index - 1] === "&&";
    const { succeeded, failed } = walk(command, inState(frame, isAnd ? before.succeeded : before.failed));
    if (index === 0) return { succeeded, failed, output: null };
    return {
      succeeded: isAnd ? succeeded : merge(before.succeeded, succeeded),
      failed: isAnd ? merge(before.failed, failed) : failed,
      output: null,
    };
  }, outcome(frame.state));
}

function walkPipeline({ commands, prefixes }: Pipeline, frame: ShellFrame): Ending {
  const { analysis, state } = frame;
  if (prefixes.some((prefix) => prefix.type === "Time")) addRecord([known("time")], frame);
  let { input } = frame;
  let last = outcome(state);
  for (const command of commands) {
    const start = analysis.commands.length;
    last = walk(command, { ...frame, input });
    input = { sources: analysis.sourcesSince(start), content: last.output };
  }
  // Some shells run the last command of a pipeline themselves.
  if (commands.length > 1) return outcome(merge(after(last), state), last.output);
  return prefixes.some((prefix) => prefix.type === "Negation") ? outcome(after(last)) : last;
}

function walkIf(node: If, frame: ShellFrame): ShellState {
  let { state } = frame;
  const ends = [node, ...node.elif].map((branch) => {
    const test = walk(branch.clause, inState(frame, state));
    state = test.failed;
    return after(walk(branch.then, inState(frame, test.succeeded)));
  });
  return ends.reduce(merge, node.else ? after(walk(node.else, inState(frame, state))) : state);
}

function walkCase({ word, items }: Case, frame: ShellFrame): ShellState {
  for (const each of [word, ...items.flatMap((item) => item.pattern)]) walkInside(each, frame);
  // A branch may fall through to the next.
  return items.reduce((state, item) => merge(state, after(walk(item.body, inState(frame, state)))), frame.state);
}

function afterArithmetic(node: SyntaxNode, frame: ShellFrame): ShellState {
  walkInside(node, frame);
  return doubt(frame.state, (name) => /^-?\d*$/.test(frame.state.variables.get(name)?.[0]?.text ?? ""));
}

function walkNode(node: SyntaxNode, frame: ShellFrame): Ending {
  const { analysis, state } = frame;
  switch (node.type) {
    case "Script":
      if (node.errors?.length) analysis.noteError();
      return walkList(node.commands, frame);
    case "CompoundList":
      return walkList(node.commands, frame);
    case "Command":
      return walkCommand(node, frame);
    case "AndOr":
      return walkAndOr(node, frame);
    case "Pipeline":
      return walkPipeline(node, frame);
    case "BraceGroup":
      return walk(node.body, frame);
    case "Subshell":
    case "Coproc":
      return outcome(state, walk(node.body, frame).output);
    case "Redirected": {
      const inner = redirected(node.redirects, frame);
      const result = walk(node.command, inner);
      const own = inner.targets.length > frame.targets.length ? inner.targets.at(-1) : undefined;
      if (own && !analysis.listedTargets.has(own)) addRecord([], inner);
      return result;
    }
    case "If":
      return outcome(walkIf(node, frame));
    case "Case":
      return outcome(walkCase(node, frame));
    case "For":
    case "Select":
      return outcome(walkFor(node, frame));
    case "While":
      return outcome(repeat([node.clause, node.body], frame));
    case "ArithmeticFor": {
      const heads = [node.initialize, node.test, node.update].filter((head) => head !== undefined);
      return outcome(repeat([...heads, node.body], frame));
    }
    case "Function":
      analysis.functions.set(node.name.value, node.body);
      analysis.uncalled.set(node.body, frame);
      return outcome(state);
    case "TestCommand":
      walkInside(node, frame);
      return outcome(state);
    default:
      return outcome(afterArithmetic(node, frame));
  }
}

/** Lists the commands of a node, and gives the state that it leaves. */
export function walk(node: SyntaxNode, frame: ShellFrame): Ending {
  const { analysis } = frame;
  const [start, waiting] = [analysis.commands.length, analysis.sinks.length];
  analysis.spend(32 + frame.state.variables.size);
  const nests = node.type === "Script" || node.type === "CompoundList";
  const result = walkNode(node, nests ? deeper(frame) : frame);
  if (analysis.sinks.length === waiting) return result;
  for (const sink of analysis.sinks.splice(waiting)) {
    walk(sink.script, { ...sink.frame, input: { sources: analysis.sourcesSince(start), content: result.output } });
  }
  return result;
}

/** `((PATH = 1))` changes what programs get as surely as `PATH=1` does. */
function assignedName(node: SyntaxNode): string | undefined {
  if (node.type !== "ArithmeticBinary" || !/^(?:[-+*/%&|^]|<<|>>)?=$/.test(node.operator)) return undefined;
  return node.left.type === "ArithmeticWord" ? ENVIRONMENT_NAME.exec(node.left.value)?.[0] : undefined;
}

/** Lists the commands in the substitutions of a node whose value is not followed, and gives them. */
export function walkInside(root: SyntaxNode, outer: ShellFrame): FeederRecord[] {
  const { analysis } = outer;
  const frame = deeper(outer);
  const start = analysis.commands.length;
  const pending = [root];
  for (const node of pending) {
    if (node.type === "Script") {
      analysis.spend((node.end - node.pos) * PARSING_WEIGHT);
      walk(node, { ...frame, targets: [], env: [] });
    } else if (node !== root && node.type === "ParameterExpansion") {
      analysis.spend(node.text.length * PARSING_WEIGHT);
      expandParts([node], frame);
    } else {
      // Quotes do not keep a substitution from running in arithmetic or in a subscript.
      const isQuoted =
        node.type === "SingleQuoted" || node.type === "AnsiCQuoted" || (node.type === "ArithmeticWord" && !node.parts);
      if (isQuoted && /\$\(|`/.test(node.value)) analysis.opaque = true;
      if (node.type === "ArithmeticExpansion") analysis.spend(node.text.length * PARSING_WEIGHT);
      const assigned = assignedName(node);
      if (assigned) addRecord([], { ...frame, env: [unknown(`${assigned}=`)] });
      forEachChild(node, (child) => pending.push(child));
    }
  }
  return analysis.sourcesSince(start);
}
