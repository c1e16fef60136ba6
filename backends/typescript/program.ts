import { getOrInsert, groupBy } from "../../ir/maps.js";
import { definitionsOf, type Guard, type Policy, type Tool } from "../../ir/policy.js";
import { block, type Code, commas, identifier, join, js, lines } from "./code.js";
import { type Alike, type Checks, toolFunctions } from "./functions.js";
import { decisionCode, guardStatements } from "./guards.js";
import { type Helper, ModuleScope } from "./shared.js";
import { toolTables } from "./tables.js";
import { declareConstants, fill } from "./template.js";

/** Past this many guards, a function for each tool is more code than stays optimised and in the caches. */
const MOST_GUARDS_AS_FUNCTIONS = 800;

export interface TypeScriptProgram {
  /** Statements that take their helpers from `library()` and declare `decide`. */
  readonly code: Code;
  readonly helpers: readonly Helper[];
}

function decideFunction(shared: ModuleScope, policy: Policy, { inputs, run }: Checks): Code {
  const { frame, statements } = guardStatements(shared, policy.entry);
  const members = [...new Set([...frame.inputs, ...inputs])].filter((name) => name !== "request" && name !== "call");
  const byGlob = policy.tools.some((tool) => tool.glob)
    ? js` ?? globs.find(({ parts }) => ${shared.helper("matchesParts")}(request.tool, parts))?.check`
    : js``;
  const attempt = block([
    js`const call = ${shared.helper("readRequest")}(request);`,
    js`const { ${commas(members.map(identifier))} } = call;`,
    ...statements,
    js`const check = tools.get(request.tool)${byGlob};`,
    js`return check === undefined ? unknownTool : ${run};`,
  ]);
  const body = block([js`try ${attempt} catch ${block([js`return ${shared.helper("ENGINE_ERROR")};`])}`]);
  return lines([
    ...declareConstants(frame.holes.all),
    js`const unknownTool = ${decisionCode(shared, policy.unknownTool)};`,
    js`function decide(request) ${fill(body, frame.holes.all)}`,
  ]);
}

/** The tools of one action share its guards, and so need its code only once. Globs keep their order. */
function groupAlike(tools: readonly Tool[]): Alike[] {
  const numbers = new Map<Guard, number>();
  const numberOf = (guard: Guard): number => getOrInsert(numbers, guard, () => numbers.size);
  return [...groupBy(tools, (tool) => (tool.glob ? tool : tool.guards.map(numberOf).join())).values()];
}

/** Unless `asTables` says, the size of the policy chooses the form. */
export function generateProgram(policy: Policy, asTables?: boolean): TypeScriptProgram {
  const shared = new ModuleScope(definitionsOf(policy));
  const groups = groupAlike(policy.tools);
  const guards = groups.reduce((sum, [tool]) => sum + tool.guards.length, 0);
  const checks = ((asTables ?? guards > MOST_GUARDS_AS_FUNCTIONS) ? toolTables : toolFunctions)(shared, groups);
  const decide = decideFunction(shared, policy, checks);
  const helpers = [...shared.helpers].sort();
  const opening = lines([
    shared.helperImport(),
    js`const tools = new Map();`,
    ...(policy.tools.some((tool) => tool.glob) ? [js`const globs = [];`] : []),
  ]);
  return { code: join([opening, decide, ...shared.declarations, ...checks.statements], "\n\n"), helpers };
}
