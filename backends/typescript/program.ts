import type { Policy } from "../../ir/policy.js";
import { block, type Code, commas, identifier, join, js, lines } from "./code.js";
import { Frame, readMembers } from "./frame.js";
import { decisionCode, guardStatements, openingStatements } from "./guards.js";
import { type Helper, Shared } from "./shared.js";
import { declareConstants, fill } from "./template.js";
import { shapeTools, toolStatements } from "./tools.js";

export interface Program {
  /** Statements that take their helpers from `library()` and declare `decide`. */
  readonly code: Code;
  readonly helpers: readonly Helper[];
}

function decideFunction(shared: Shared, policy: Policy, toolInputs: readonly string[]): Code {
  const conditions = policy.entry.map((guard) => guard.when);
  const frame = new Frame(shared, conditions);
  const [gate = js``, ...guards] = guardStatements(frame, policy.entry);
  const opening = openingStatements(frame);
  const fields = [...new Set([...toolInputs, ...frame.inputs])].filter((name) => name !== "request");
  const members = fields.map((name) => ({ key: js`${name}`, variable: identifier(name) }));
  const reading =
    fields.length > 0 ? [js`let ${commas(fields.map(identifier))};`, readMembers(js`request`, members)] : [];
  const byGlob = policy.tools.some((tool) => tool.glob)
    ? js` ?? globs.find(({ parts }) => ${shared.helper("matchesParts")}(request.tool, parts))?.check`
    : js``;
  const attempt = block([
    gate,
    ...reading,
    ...opening,
    ...guards,
    js`const check = tools.get(request.tool)${byGlob};`,
    js`return check === undefined ? unknownTool : check(${commas(toolInputs.map(identifier))});`,
  ]);
  const body = block([js`try ${attempt} catch ${block([js`return ${shared.helper("ENGINE_ERROR")};`])}`]);
  return lines([
    ...declareConstants(frame.holes.all),
    js`const unknownTool = ${decisionCode(shared, policy.unknownTool)};`,
    js`function decide(request) ${fill(body, frame.holes.all)}`,
  ]);
}

export function generateProgram(policy: Policy): Program {
  const shared = new Shared(policy);
  const tools = shapeTools(shared, policy.tools);
  const decide = decideFunction(shared, policy, tools.inputs);
  const helpers = [...shared.helpers].sort();
  const opening = lines([
    js`const { ${commas(helpers.map(identifier))} } = library();`,
    js`const { hasOwnProperty } = Object.prototype;`,
    js`const tools = new Map();`,
    ...(policy.tools.some((tool) => tool.glob) ? [js`const globs = [];`] : []),
  ]);
  return { code: join([opening, decide, ...shared.declarations, toolStatements(tools)], "\n\n"), helpers };
}
