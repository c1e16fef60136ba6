import type { Action, Declaration } from "../../ir/action.js";
import { VERDICTS } from "../../ir/decision.js";
import type { Policy, Tool } from "../../ir/policy.js";
import { block, type Code, join, js, remark } from "./code.js";

function union(types: readonly Code[]): Code {
  return types.length > 0 ? join(types, " | ") : js`never`;
}

function oneOf(values: Iterable<unknown>): Code {
  return union([...new Set(values)].map((value) => js`${value}`));
}

function described(description: string | undefined, member: Code): Code[] {
  return description ? [js`/** ${remark(description)} */`, member] : [member];
}

function valueType(declaration: Declaration): Code {
  if (declaration.enum) return oneOf(declaration.enum);
  switch (declaration.type) {
    case "str":
    case "url":
    case "email":
    case "path":
    case "shell":
    case "time":
      return js`string`;
    case "int":
    case "float":
      return js`number`;
    case "bool":
      return js`boolean`;
    case "list":
      return js`ReadonlyArray<${declaration.items ? valueType(declaration.items) : js`unknown`}>`;
    case "map":
      return js`Readonly<Record<string, ${declaration.values ? valueType(declaration.values) : js`unknown`}>>`;
    case "dict":
      return recordType(declaration.fields ?? [], declaration.open ?? !declaration.fields);
    case "any":
      return js`unknown`;
  }
}

function recordType(fields: readonly Declaration[], open: boolean): Code {
  const members = fields.flatMap((field) => {
    const type = valueType(field);
    const member = field.required ? js`${field.name}: ${type};` : js`${field.name}?: ${type} | null;`;
    return described(field.description, js`readonly ${member}`);
  });
  if (open) members.push(js`readonly [name: string]: unknown;`);
  return members.length > 0 ? block(members) : js`Readonly<Record<string, never>>`;
}

/** TypeScript's pattern for the names that a glob takes. */
function globType(name: string): Code {
  const parts = name.split("*").map((part) => js`\${${part}}`);
  return js`\`${parts.reduce((left, right) => js`${left}\${string}${right}`)}\``;
}

/** The text of `policy.d.mts`. */
export function generateTypes(policy: Policy): Code {
  const actions = new Map(policy.actions.map((action) => [action.name, action]));
  const argumentsOf = (tool: Tool): Code => {
    const names = new Set(tool.routes.map((route) => route.action));
    return union([...names].filter((name) => actions.has(name)).map((name) => js`ActionArguments[${name}]`));
  };
  const actionMember = ({ name, description, params, open }: Action): Code[] =>
    described(description, js`${name}: ${recordType(params, open)};`);
  const exact = policy.tools.filter((tool) => !tool.glob);
  const globCalls = policy.tools
    .filter((tool) => tool.glob)
    .map((tool) => js`Call<${globType(tool.name)}, ${argumentsOf(tool)}>`);
  const guards = [...policy.entry, ...policy.tools.flatMap((tool) => tool.guards)];
  const decisions = [...guards.map((guard) => guard.decision), policy.unknownTool];
  const context = policy.context.map((member) => ({ ...member, required: false }));
  return js`/** The arguments of each action. */
export interface ActionArguments ${block(policy.actions.flatMap(actionMember))}

/** The arguments of each tool that the manifest names in full. */
export interface ToolArguments ${block(exact.map((tool) => js`${tool.name}: ${argumentsOf(tool)};`))}

export type ToolName = keyof ToolArguments;

/** Facts from the host, never from the model. */
export interface Context ${recordType(context, true)}

/** Who calls, and what the session has read. */
export interface Circumstances {
  readonly actor?: string;
  readonly trust?: string;
  /** The untrusted channels read so far. */
  readonly taint?: readonly string[];
  readonly data?: ReadonlyArray<${oneOf(policy.dataClasses)}>;
  readonly context?: Context;
  readonly meta?: unknown;
  /** Filled by a session of the runtime. */
  readonly sessionFacts?: object;
}

type Call<Name, Arguments> = Circumstances & { readonly tool: Name } & ({} extends Arguments
    ? { readonly args?: Arguments }
    : { readonly args: Arguments });

/** A call of a known tool with arguments of its types: \`decide({ ... } satisfies Request)\`. */
export type Request = ${union([js`{ [Name in ToolName]: Call<Name, ToolArguments[Name]> }[ToolName]`, ...globCalls])};

export interface Decision {
  readonly verdict: ${oneOf(VERDICTS)};
  readonly reason: ${oneOf([...decisions.map(({ reason }) => reason), "ENGINE_ERROR"])};
  readonly action: keyof ActionArguments | null;
  readonly rule: ${oneOf([...decisions.map(({ rule }) => rule), null])};
  readonly message: string;
  /** On every \`ask\`: the roles that must all agree. */
  readonly approvers?: readonly string[];
}

/** Pure and synchronous. It takes whatever a model sent, and never throws. */
export function decide(request: Request): Decision;
export function decide(request: unknown): Decision;`;
}
