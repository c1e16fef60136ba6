import type { Tool } from "../../ir/policy.js";
import { block, type Code, commas, identifier, join, js } from "./code.js";
import { Frame } from "./frame.js";
import { guardStatements, openingStatements } from "./guards.js";
import type { Shared } from "./shared.js";
import { declareConstants, fill, type Hole } from "./template.js";

/** Fewer tools of one shape than this get a function each, which is easier to read. */
const FEWEST_TO_SHARE = 4;

interface Member {
  /** The code that registers the tool's function. */
  readonly register: (check: Code) => Code;
  readonly holes: readonly Hole[];
}

interface Shape {
  readonly body: Code;
  readonly members: Member[];
}

export interface ToolShapes {
  readonly shapes: readonly Shape[];
  /** The parts of the request that some tool reads. */
  readonly inputs: readonly string[];
}

/** Compiles each tool, and groups those whose code differs only in names and values. */
export function shapeTools(shared: Shared, tools: readonly Tool[]): ToolShapes {
  const shapes = new Map<string, Shape>();
  const inputs = new Set<string>();
  let globs = 0;
  for (const { name, glob, guards } of tools) {
    const conditions = guards.map((guard) => guard.when);
    const frame = new Frame(shared, conditions);
    const statements = guardStatements(frame, guards);
    const body = block([...openingStatements(frame), ...statements]);
    for (const input of frame.inputs) inputs.add(input);
    const rank = glob ? globs++ : 0;
    const register = (check: Code): Code =>
      glob ? js`globs[${rank}] = { parts: ${name.split("*")}, check: ${check} };` : js`tools.set(${name}, ${check});`;
    const shape = shapes.get(body.text) ?? { body, members: [] };
    shapes.set(body.text, shape);
    shape.members.push({ register, holes: frame.holes.all });
  }
  return { shapes: [...shapes.values()], inputs: [...inputs].sort() };
}

function ownFunction(check: Code, { register, holes }: Member): Code {
  return block([...declareConstants(holes), register(fill(check, holes))]);
}

function sharedFunction(check: Code, members: readonly Member[], name: Code): Code {
  const { holes } = members[0] as Member;
  const differs = holes.map(({ value }, index) =>
    members.some((other) => other.holes[index]?.value.text !== value.text),
  );
  const isPassed = ({ kind }: Hole, index: number): boolean => kind !== "label" && differs[index] === true;
  const passed = holes.flatMap((hole, index) => (isPassed(hole, index) ? [index] : []));
  const nameAt = (index: number): Code => (holes[index] as Hole).name;
  const code = fill(check, holes, new Set(holes.filter((_, index) => differs[index])));
  const rows = members.map((member) => {
    const entries = passed.map((index) => {
      const { value, note } = member.holes[index] as Hole;
      return js`${nameAt(index)}: ${value},${note ?? js``}`;
    });
    return member.register(js`${name}(${block(entries)})`);
  });
  return block([
    ...declareConstants(holes.filter((_, index) => !differs[index])),
    js`const ${name} = ({ ${commas(passed.map(nameAt))} }) => ${code};`,
    ...rows,
  ]);
}

export function toolStatements({ shapes, inputs }: ToolShapes): Code {
  const blocks = shapes.flatMap(({ body, members }, index) => {
    const check = js`(${commas(inputs.map(identifier))}) => ${body}`;
    return members.length < FEWEST_TO_SHARE
      ? members.map((member) => ownFunction(check, member))
      : sharedFunction(check, members, identifier(`shape${index + 1}`));
  });
  return join(blocks, "\n\n");
}
