import { definitionsOf, type Guard, type Policy, type Tool } from "../../ir/policy.js";
import { block, type Code, commas, identifier, join, js, lines } from "./code.js";
import { Frame } from "./frame.js";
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
  const frame = new Frame(
    shared,
    policy.entry.map((guard) => guard.when),
  );
  const guards = guardStatements(frame, policy.entry);
  const members = [...new Set([...frame.inputs, ...inputs])].filter((name) => name !== "request" && name !== "call");
  const byGlob = policy.tools.some((tool) => tool.glob)
    ? js` ?? globs.find(({ parts }) => ${shared.helper("matchesParts")}(request.tool, parts))?.check`
    : js``;
  const attempt = block([
    js`const call = ${shared.helper("readRequest")}(request);`,
    js`const { ${commas(members.map(identifier))} } = call;`,
    ...guards,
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

function register(tools: Alike, check: Code): Code {
  const [{ name, glob }] = tools;
  if (glob) return js`globs.push({ parts: ${name.split("*")}, check: ${check} });`;
  const aliases = tools.slice(1).map((other) => js`tools.set(${other.name}, tools.get(${name}));`);
  return lines([js`tools.set(${name}, ${check});`, ...aliases]);
}

/** The tools of one action share its guards, and so need its code only once. Globs keep their order. */
function groupAlike(tools: readonly Tool[]): Alike[] {
  const groups: [Tool, ...Tool[]][] = [];
  const byFirstGuard = new Map<Guard | undefined, [Tool, ...Tool[]]>();
  for (const tool of tools) {
    const group = tool.glob ? undefined : byFirstGuard.get(tool.guards[0]);
    if (group?.[0].guards.every((guard, index) => guard === tool.guards[index])) group.push(tool);
    else {
      const own: [Tool] = [tool];
      groups.push(own);
      if (!tool.glob) byFirstGuard.set(tool.guards[0], own);
    }
  }
  return groups;
}

/** Unless `asTables` says, the size of the policy chooses the form. */
export function generateProgram(policy: Policy, asTables?: boolean): TypeScriptProgram {
  const shared = new ModuleScope(definitionsOf(policy));
  const groups = groupAlike(policy.tools);
  const guards = groups.reduce((sum, [tool]) => sum + tool.guards.length, 0);
  const checks = ((asTables ?? guards > MOST_GUARDS_AS_FUNCTIONS) ? toolTables : toolFunctions)(
    shared,
    groups,
    register,
  );
  const decide = decideFunction(shared, policy, checks);
  const helpers = [...shared.helpers].sort();
  const opening = lines([
    shared.helperImport(),
    js`const tools = new Map();`,
    ...(policy.tools.some((tool) => tool.glob) ? [js`const globs = [];`] : []),
  ]);
  return { code: join([opening, decide, ...shared.declarations, ...checks.statements], "\n\n"), helpers };
}
