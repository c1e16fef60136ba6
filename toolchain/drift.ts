import { paramsFromJsonSchema } from "../compiler/dialects/input-schema.js";
import { type DeclarationDocument, type FullDeclarationDocument, inFull } from "../compiler/document/declaration.js";
import type { ManifestDocument } from "../compiler/document/schema.js";
import type { Action, Declaration, DeclaredType } from "../ir/action.js";
import type { Policy } from "../ir/policy.js";
import { actionsOf } from "../ir/routing.js";
import { changedParts, toolDigest } from "./init/tool-digest.js";
import type { ListedTool } from "./init/tool-list.js";

export interface Drift {
  /** A `note` is a difference that the manifest's author may well mean. */
  readonly severity: "drift" | "note";
  readonly tool: string;
  /** Dotted where it is nested. */
  readonly argument?: string;
  readonly message: string;
}

type ToolDrift = Omit<Drift, "tool">;
type Offered = Readonly<Record<string, DeclarationDocument>>;

const PARSED: readonly DeclaredType[] = ["url", "email", "path", "shell", "time"];

const drift = (message: string, argument?: string): ToolDrift => ({ severity: "drift", argument, message });

function jsonType(type: DeclaredType): DeclaredType {
  return PARSED.includes(type) ? "str" : type === "int" ? "float" : type === "map" ? "dict" : type;
}

function* compareValue(
  declared: Declaration,
  offered: FullDeclarationDocument,
  argument: string,
): Generator<ToolDrift> {
  const name = JSON.stringify(argument);
  if (declared.type === "any" || offered.type === "any") return;
  if (jsonType(declared.type) !== jsonType(offered.type)) {
    yield drift(`the manifest declares ${name} as ${declared.type}, and the tool takes ${offered.type}`, argument);
    return;
  }
  const gone = declared.enum?.filter((choice) => offered.enum && !offered.enum.includes(choice)) ?? [];
  if (gone.length > 0)
    yield drift(`the manifest lets ${name} be ${JSON.stringify(gone)}, which the tool does not take`, argument);
  if (declared.items && offered.items) yield* compareValue(declared.items, inFull(offered.items), argument);
  if (declared.fields && offered.fields) {
    yield* compareMembers([{ params: declared.fields, open: declared.open ?? false }], offered.fields, `${argument}.`);
  }
}

/** A tool may have several actions, each of which declares some of its arguments. */
function* compareMembers(
  actions: readonly Pick<Action, "params" | "open">[],
  offered: Offered,
  prefix = "",
): Generator<ToolDrift> {
  const declarations = actions.flatMap(({ params }) => params);
  for (const declared of declarations) {
    const argument = prefix + declared.name;
    const name = JSON.stringify(argument);
    if (!Object.hasOwn(offered, declared.name)) {
      const message = declared.required
        ? `the manifest requires ${name}, which the tool does not have, so real calls are denied`
        : `the manifest declares ${name}, which the tool does not have, so a rule on it guards nothing`;
      yield drift(message, argument);
      continue;
    }
    const real = inFull(offered[declared.name] as DeclarationDocument);
    if (declared.required && !real.required && actions.length === 1) {
      yield { severity: "note", argument, message: `the manifest requires ${name}, which is optional for the tool` };
    }
    yield* compareValue(declared, real, argument);
  }
  const known = new Set(declarations.map(({ name }) => name));
  const isOpen = actions.some(({ open }) => open);
  // An open action that declares nothing makes no claim about arguments.
  if (isOpen && known.size === 0) return;
  for (const [key, real] of Object.entries(offered).filter(([key]) => !known.has(key))) {
    const argument = prefix + key;
    const { required } = inFull(real);
    const effect = isOpen ? "it passes unchecked" : required ? "real calls are denied" : "a call with it is denied";
    const message = `the tool ${required ? "requires" : "takes"} ${JSON.stringify(argument)}, which the manifest does not declare, so ${effect}`;
    yield { severity: isOpen ? "note" : "drift", argument, message };
  }
}

function* compareDigest(tool: ListedTool, digest: string | undefined): Generator<ToolDrift> {
  const changed = digest === undefined ? [] : changedParts(tool, digest);
  if (changed.length === 0) return;
  const what = `its ${changed.join(" and ")} ${changed.length > 1 ? "have" : "has"} changed since the manifest was written`;
  yield drift(`${what}. Review the tool, then set tool_digest: ${toolDigest(tool)}`);
}

/** Where a policy and the real tools differ, in either direction. `document` has each action's `tool_digest`. */
export function findDrift(policy: Policy, tools: readonly ListedTool[], document?: ManifestDocument): Drift[] {
  const real = new Set(tools.map(({ name }) => name));
  const differences = tools.flatMap((listed): Drift[] => {
    const { name: tool, schema } = listed;
    const serving = actionsOf(policy, tool);
    if (!serving) return [{ tool, ...drift("the manifest does not declare it, so every call is denied") }];
    const findings = [
      ...compareMembers(serving, paramsFromJsonSchema(schema).params),
      ...serving.flatMap(({ name }) => [...compareDigest(listed, document?.actions?.[name]?.tool_digest)]),
    ];
    return [...new Map(findings.map((finding) => [finding.message, { tool, ...finding }])).values()];
  });
  const gone = policy.tools
    .filter(({ name, glob }) => !glob && !real.has(name))
    .map(({ name: tool }): Drift => ({ tool, ...drift("the manifest declares it, and there is no such tool") }));
  return [...differences, ...gone];
}
